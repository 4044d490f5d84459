//! The fields of the resources that belong to a node, and go with it.

use super::spec::uses::*;
use super::spec::*;
use super::{Habits, PatchGuard};
use crate::Microversion as V;

const NODE: Spec = REFERENCE.required();
const ENTRY: Spec = TEXT.read_only();

fields! {
    PortField: Ports,
    Habits { patch_guard: PatchGuard::SettingOrRemoving, ..Habits::of("Port", "ports") },
    brief [Uuid, Address] {
        Uuid = ID => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        Address = a(Kind::Mac).required().unique() => "The NIC's MAC address.",
        AvailableForDynamicPortgroup = a(Kind::Boolean).preset(Preset::Flag(true)).null(Null::OnlyRemoval).since(V::DYNAMIC_PORTGROUPS).unguarded(PATCH) => "Whether it may join a group made on demand.",
        Category = TEXT.up_to(80).since(V::PORT_CATEGORY).unguarded(PATCH) => "The kind of network that it is for.",
        Description = TEXT.up_to(255).since(V::PORT_DESCRIPTION).unguarded(PATCH) => "Free text.",
        Extra = OBJECT => "For the client's own use.",
        InternalInfo = OBJECT.read_only().since(V::PORT_INTERNAL_INFO).unguarded(ALL) => "The conductor's notes.",
        IsSmartnic = OFF.since(V::SMART_NIC) => "Whether the NIC is a computer of its own.",
        LocalLinkConnection = OBJECT.since(V::PORT_WIRING).shaped("LocalLink") => "The switch port that it is cabled to.",
        Name = TEXT.unique().since(V::PORT_NAMES).unguarded(PATCH) => "Stands for the UUID in paths.",
        NodeIdent = TEXT.only(CREATE | PATCH).null(Null::Refused).since(V::PORT_NODE_IDENT).unguarded(ALL) => "Its node's name or UUID, in place of `node_uuid`.",
        NodeUuid = REFERENCE.null(Null::Refused) => "Its node.",
        PhysicalNetwork = TEXT.up_to(64).since(V::PORT_NETWORK) => "The network that it is cabled to.",
        PortgroupUuid = REFERENCE.since(V::NESTED_PORTGROUPS) => "The group that it is in.",
        PxeEnabled = ON.null(Null::Refused).since(V::PORT_WIRING) => "Whether the node boots through it.",
        Vendor = TEXT.up_to(32).since(V::PORT_VENDOR).unguarded(PATCH) => "The NIC's maker.",
    }
}

fields! {
    PortgroupField: Portgroups,
    Habits { null_is_absent: true, lists_every_version: true, ..Habits::of("Portgroup", "portgroups") },
    brief [Uuid, Address, Name] {
        Uuid = ID => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        Address = a(Kind::Mac).unique() => "The bond's MAC address.",
        Category = TEXT.up_to(80).since(V::PORTGROUP_CATEGORY).unguarded(ALL) => "The kind of network that it is for.",
        DynamicPortgroup = OFF.read_only().since(V::DYNAMIC_PORTGROUPS) => "Whether Ironic made it on demand.",
        Extra = OBJECT => "For the client's own use.",
        InternalInfo = OBJECT.read_only() => "The conductor's notes.",
        Mode = TEXT.preset(Preset::Text("active-backup")).since(V::PORTGROUP_MODE) => "The bonding mode.",
        Name = TEXT.unique() => "Stands for the UUID in paths.",
        NodeUuid = NODE => "Its node.",
        PhysicalNetwork = TEXT.up_to(64).since(V::PORTGROUP_NETWORK).unguarded(ALL) => "The network of all its ports.",
        Properties = OBJECT.since(V::PORTGROUP_MODE) => "Bonding options.",
        StandalonePortsSupported = ON.null(Null::Refused) => "Whether its ports also work singly.",
        Ports = LINKS => "Links to its ports.",
    }
}

fields! {
    ConnectorField: Connectors, Habits::of("Volume connector", "volume/connectors"),
    brief [Uuid, NodeUuid, Type, ConnectorId] {
        Uuid = ID => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        ConnectorId = TEXT.required().indexed() => "The initiator's address, unique within its type.",
        Extra = OBJECT => "For the client's own use.",
        NodeUuid = NODE => "Its node.",
        Type = TEXT.required() => "The kind of address, such as `iqn`.",
    }
}

fields! {
    TargetField: Targets, Habits::of("Volume target", "volume/targets"),
    brief [Uuid, NodeUuid, VolumeType, BootIndex, VolumeId] {
        Uuid = ID => "Generated unless given.",
        CreatedAt = TIME => "When it was created.",
        UpdatedAt = TIME => "When it was last changed.",
        BootIndex = a(Kind::Integer).required() => "Its place in the node's boot order; 0 is the root volume.",
        Extra = OBJECT => "For the client's own use.",
        NodeUuid = NODE => "Its node.",
        Properties = OBJECT.masked() => "How to reach the volume.",
        VolumeId = TEXT.required() => "The volume's ID in the storage service.",
        VolumeType = TEXT.required() => "The protocol, such as `iscsi`.",
    }
}

fields! {
    HistoryField: History, Habits::of("History entry", "history"),
    brief [Uuid, CreatedAt, Severity, Event] {
        Uuid = ID.read_only() => "Generated.",
        CreatedAt = TIME => "When it happened.",
        UpdatedAt = TIME.only(SORT) => "Never set.",
        Severity = ENTRY => "`INFO` or `ERROR`.",
        EventType = ENTRY => "The kind of operation.",
        Event = ENTRY => "What happened. A brief list cuts it short.",
        Conductor = ENTRY => "The conductor that was in charge.",
        User = ENTRY => "Who asked; null without logins.",
        Project = ENTRY.since(V::HISTORY_PROJECT).unguarded(ALL) => "That user's project.",
        State = ENTRY.since(V::HISTORY_STATES).unguarded(ALL) => "The node's state then.",
        TargetProvisionState = ENTRY.since(V::HISTORY_STATES).unguarded(ALL) => "The node's target then.",
        DurationSeconds = a(Kind::Integer).read_only().since(V::HISTORY_STATES).unguarded(ALL) => "How long the node had been in that state.",
        NodeUuid = REFERENCE.only(0) => "Its node.",
    }
}
