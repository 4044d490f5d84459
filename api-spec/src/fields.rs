//! The fields of Ironic's resources. These tables drive replies, creation, patches and sorting.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use crate::Microversion;

/// What a field holds, which also gives its value when unset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A string of at most this many characters, or null.
    Text(usize),
    /// Like `Text`, but lower case and empty when unset.
    Group,
    Uuid,
    Mac,
    Time,
    /// A boolean, with its value when unset.
    Flag(Option<bool>),
    Object,
    /// An object whose passwords are masked in replies.
    Secrets,
    List,
    /// Links to the sub-resource with the field's name.
    Links,
}

/// When a client may set a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Never,
    AtCreation,
    Always,
}

/// One row of a table of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spec {
    pub kind: Kind,
    pub since: Microversion,
    pub access: Access,
    pub required: bool,
    /// No two resources share a value.
    pub unique: bool,
    /// Shown in a list without `detail`.
    pub brief: bool,
}

const fn since(minor: u16, kind: Kind) -> Spec {
    let since = Microversion::new(minor);
    Spec { kind, since, access: Access::Always, required: false, unique: false, brief: false }
}

impl Spec {
    const fn read_only(self) -> Self {
        Self { access: Access::Never, ..self }
    }

    const fn at_creation(self) -> Self {
        Self { access: Access::AtCreation, ..self }
    }

    const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    const fn unique(self) -> Self {
        Self { unique: true, ..self }
    }

    const fn brief(self) -> Self {
        Self { brief: true, ..self }
    }
}

/// The fields of one kind of resource.
pub trait Field: Copy + Eq + Debug + Display + FromStr + Into<&'static str> + 'static {
    /// What Ironic calls the resource, such as `Node`.
    const RESOURCE: &str;
    /// Its path below `/v1`, and its key in a list.
    const COLLECTION: &str;
    const ALL: &[Self];
    const UUID: Self;
    const CREATED_AT: Self;
    const UPDATED_AT: Self;

    fn spec(self) -> Spec;
    /// The position in [`Self::ALL`].
    fn index(self) -> usize;
}

macro_rules! fields {
    ($name:ident, $resource:literal, $collection:literal { $($field:ident = $spec:expr,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name {
            Uuid,
            CreatedAt,
            UpdatedAt,
            $($field,)*
        }

        impl Field for $name {
            const RESOURCE: &str = $resource;
            const COLLECTION: &str = $collection;
            const ALL: &[Self] = &[Self::Uuid, Self::CreatedAt, Self::UpdatedAt, $(Self::$field,)*];
            const UUID: Self = Self::Uuid;
            const CREATED_AT: Self = Self::CreatedAt;
            const UPDATED_AT: Self = Self::UpdatedAt;

            fn spec(self) -> Spec {
                match self {
                    Self::Uuid => const { since(1, Kind::Uuid).at_creation().unique().brief() },
                    Self::CreatedAt | Self::UpdatedAt => const { since(1, Kind::Time).read_only() },
                    $(Self::$field => const { $spec },)*
                }
            }

            fn index(self) -> usize {
                self as usize
            }
        }
    };
}

const TEXT: Kind = Kind::Text(255);
const PROSE: Kind = Kind::Text(4096);
const OFF: Kind = Kind::Flag(Some(false));
const ON: Kind = Kind::Flag(Some(true));

fields! {
    NodeField, "Node", "nodes" {
        AllocationUuid = since(52, Kind::Uuid).read_only(),
        AutomatedClean = since(47, Kind::Flag(None)),
        BiosInterface = since(40, TEXT),
        BootInterface = since(31, TEXT),
        BootMode = since(75, TEXT).read_only(),
        ChassisUuid = since(1, Kind::Uuid),
        CleanStep = since(7, Kind::Object).read_only(),
        Conductor = since(49, TEXT).read_only(),
        ConductorGroup = since(46, Kind::Group),
        ConsoleEnabled = since(1, OFF).at_creation(),
        ConsoleInterface = since(31, TEXT),
        DeployInterface = since(31, TEXT),
        DeployStep = since(44, Kind::Object).read_only(),
        Description = since(51, PROSE),
        DisablePowerOff = since(95, OFF),
        Driver = since(1, TEXT).required(),
        DriverInfo = since(1, Kind::Secrets),
        DriverInternalInfo = since(3, Kind::Secrets).read_only(),
        Extra = since(1, Kind::Object),
        Fault = since(42, TEXT).read_only(),
        FirmwareInterface = since(86, TEXT),
        Health = since(109, TEXT).read_only(),
        InspectInterface = since(31, TEXT),
        InspectionFinishedAt = since(6, Kind::Time).read_only(),
        InspectionStartedAt = since(6, Kind::Time).read_only(),
        InstanceInfo = since(1, Kind::Secrets),
        InstanceName = since(104, TEXT),
        InstanceUuid = since(1, Kind::Uuid).unique().brief(),
        LastError = since(1, PROSE).read_only(),
        Lessee = since(65, TEXT),
        Maintenance = since(1, OFF).brief(),
        MaintenanceReason = since(1, PROSE).at_creation(),
        ManagementInterface = since(31, TEXT),
        Name = since(5, TEXT).unique().brief(),
        NetworkData = since(66, Kind::Object),
        NetworkInterface = since(20, TEXT),
        Owner = since(50, TEXT),
        ParentNode = since(83, TEXT),
        PowerInterface = since(31, TEXT),
        PowerState = since(1, TEXT).read_only().brief(),
        Properties = since(1, Kind::Object),
        Protected = since(48, OFF),
        ProtectedReason = since(48, PROSE),
        ProvisionState = since(1, TEXT).read_only().brief(),
        ProvisionUpdatedAt = since(1, Kind::Time).read_only(),
        RaidConfig = since(12, Kind::Object).read_only(),
        RaidInterface = since(31, TEXT),
        RescueInterface = since(38, TEXT),
        Reservation = since(1, TEXT).read_only(),
        ResourceClass = since(21, Kind::Text(80)),
        Retired = since(61, OFF),
        RetiredReason = since(61, PROSE),
        SecureBoot = since(75, Kind::Flag(None)).read_only(),
        ServiceStep = since(87, Kind::Object).read_only(),
        Shard = since(82, TEXT),
        StorageInterface = since(33, TEXT),
        TargetPowerState = since(1, TEXT).read_only(),
        TargetProvisionState = since(1, TEXT).read_only(),
        TargetRaidConfig = since(12, Kind::Object).read_only(),
        Traits = since(37, Kind::List).read_only(),
        VendorInterface = since(31, TEXT),
        Ports = since(1, Kind::Links).read_only(),
        States = since(14, Kind::Links).read_only(),
        Portgroups = since(24, Kind::Links).read_only(),
        Volume = since(32, Kind::Links).read_only(),
    }
}

fields! {
    PortField, "Port", "ports" {
        Address = since(1, Kind::Mac).required().unique().brief(),
        AvailableForDynamicPortgroup = since(111, ON),
        Category = since(101, Kind::Text(80)),
        Description = since(97, TEXT),
        Extra = since(1, Kind::Object),
        InternalInfo = since(18, Kind::Object).read_only(),
        IsSmartnic = since(53, OFF),
        LocalLinkConnection = since(19, Kind::Object),
        Name = since(88, TEXT).unique(),
        NodeUuid = since(1, Kind::Uuid).required(),
        PhysicalNetwork = since(34, Kind::Text(64)),
        PortgroupUuid = since(24, Kind::Uuid),
        PxeEnabled = since(19, ON),
        Vendor = since(100, Kind::Text(32)),
    }
}
