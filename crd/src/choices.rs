//! Fields that hold one of a fixed set of strings.

use serde::{Deserialize, Serialize};

/// Declares an enum with one spelling for JSON, messages and the schema.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$mark:meta])? $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        pub enum $name {
            $($(#[$mark])? #[serde(rename = $text)] #[strum(serialize = $text)] $variant,)*
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": [$($text),*]})
            }
        }
    };
}
pub(crate) use choices;

choices! {
    /// Where a host is in its life. Only old operators wrote `match profile` and `ready`.
    #[derive(Default)]
    HostState {
        #[default]
        None = "",
        Unmanaged = "unmanaged",
        Registering = "registering",
        Inspecting = "inspecting",
        MatchProfile = "match profile",
        Preparing = "preparing",
        Available = "available",
        Ready = "ready",
        Provisioning = "provisioning",
        Provisioned = "provisioned",
        ExternallyProvisioned = "externally provisioned",
        Deprovisioning = "deprovisioning",
        PoweringOffBeforeDelete = "powering off before delete",
        Deleting = "deleting",
    }
}

choices! {
    /// How a host is doing, whatever its state.
    #[derive(Default)]
    OperationalStatus {
        #[default]
        None = "",
        Ok = "OK",
        Discovered = "discovered",
        Error = "error",
        Delayed = "delayed",
        Detached = "detached",
        Servicing = "servicing",
    }
}

choices! {
    /// What failed. Metal3's schema has no `detach error`, so an API server would refuse one.
    ErrorType {
        ProvisionedRegistration = "provisioned registration error",
        Registration = "registration error",
        Inspection = "inspection error",
        Preparation = "preparation error",
        Provisioning = "provisioning error",
        PowerManagement = "power management error",
        Servicing = "servicing error",
    }
}

choices! {
    /// The firmware interface that a host boots through.
    #[derive(Default)]
    BootMode {
        #[default]
        Uefi = "UEFI",
        UefiSecureBoot = "UEFISecureBoot",
        Legacy = "legacy",
    }
}

choices! {
    /// How much of a disk is erased between uses.
    #[derive(Default)]
    CleaningMode {
        #[default]
        Metadata = "metadata",
        Disabled = "disabled",
    }
}

choices! {
    /// How hardware is discovered.
    #[derive(Default)]
    InspectionMode {
        Disabled = "disabled",
        #[default]
        Agent = "agent",
        Fast = "fast",
    }
}

choices! {
    /// The algorithm behind an image's checksum.
    #[derive(Default)]
    ChecksumType {
        Md5 = "md5",
        Sha256 = "sha256",
        Sha512 = "sha512",
        #[default]
        Auto = "auto",
    }
}

choices! {
    /// The layout of an image file.
    ImageFormat {
        Raw = "raw",
        Qcow2 = "qcow2",
        Vdi = "vdi",
        Vmdk = "vmdk",
        LiveIso = "live-iso",
    }
}

choices! {
    /// A level that a RAID controller may offer.
    #[derive(Default)]
    HardwareRaidLevel {
        #[default]
        Raid0 = "0",
        Raid1 = "1",
        Raid2 = "2",
        Raid5 = "5",
        Raid6 = "6",
        Raid10 = "1+0",
        Raid50 = "5+0",
        Raid60 = "6+0",
    }
}

choices! {
    /// A level that the agent can build in software.
    #[derive(Default)]
    SoftwareRaidLevel {
        #[default]
        Raid0 = "0",
        Raid1 = "1",
        Raid10 = "1+0",
    }
}

choices! {
    /// The technology of a disk.
    DiskType {
        Hdd = "HDD",
        Ssd = "SSD",
        Nvme = "NVME",
    }
}

choices! {
    /// The kind of value that a BIOS setting holds.
    AttributeType {
        Enumeration = "Enumeration",
        String = "String",
        Integer = "Integer",
        Boolean = "Boolean",
        Password = "Password",
    }
}

choices! {
    /// When a firmware change is applied.
    #[derive(Default)]
    UpdatePolicy {
        #[default]
        OnPreparing = "onPreparing",
        OnReboot = "onReboot",
    }
}

choices! {
    /// The packaging of the agent.
    AgentImageFormat {
        Iso = "iso",
        Initrd = "initrd",
    }
}

choices! {
    /// One of Ironic's drivers for switches.
    #[derive(Default)]
    SwitchDriver {
        #[default]
        GenericSwitch = "generic-switch",
    }
}

choices! {
    /// Which frames a switch port carries.
    #[derive(Default)]
    SwitchPortMode {
        #[default]
        Access = "access",
        Trunk = "trunk",
        Hybrid = "hybrid",
    }
}
