//! Ironic's routes. This table drives routing, the checks of parameters and the OpenAPI document.

mod collections;
mod node;
mod route;
mod service;

use std::sync::LazyLock;

pub use route::{Content, Early, Method, Mount, Param, Route};

use crate::fields::Collection;

/// What a route does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Records(Collection, Action),
    /// Only ever 404.
    Absent,
    Versions,
    Drivers,
    Driver,
    DriverProperties,
    DriverDiskProperties,
    DriverMethods,
    DriverPassthru,
    Shards,
    Events,
    Volume,
    Lookup,
    Heartbeat,
    ContinueInspection,
    Traits(Collection, Change),
    Validate,
    States,
    Provision,
    Power,
    BootMode,
    SecureBoot,
    Raid,
    Console,
    SetConsole,
    BeginMaintenance,
    EndMaintenance,
    BootDevice,
    BootDevices,
    SetBootDevice,
    Nmi,
    Indicators,
    Indicator,
    SetIndicator,
    NodeMethods,
    NodePassthru,
    Vifs,
    AttachVif,
    DetachVif,
    VirtualMedia,
    AttachMedia,
    DetachMedia,
    Bios,
    BiosSetting,
    Firmware,
    Inventory,
    Children,
    NodeAllocation,
    ReleaseNode,
}

/// What every collection of records can be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    List,
    Show,
    Create,
    Patch,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    Put,
    Remove,
}

/// What no node can be called, since `nodes/NAME` would be another route.
pub const RESERVED_NODE_NAMES: &[&str] =
    &["detail", "maintenance", "management", "states", "validate", "vendor_passthru"];

pub static MOUNTS: LazyLock<Vec<Mount>> =
    LazyLock::new(|| [service::mounts(), collections::mounts(), node::mounts()].concat());
