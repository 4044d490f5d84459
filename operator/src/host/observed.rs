//! All that a decision may look at.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::wire::{
    BiosSetting, FirmwareComponent, Node, Port, Subscription, VirtualMedia,
};
use pyrite_provisioner::Call;
use serde_json::Value;
use uuid::Uuid;

use crate::Settings;
use crate::host::memory::Memory;
use crate::host::parsed::Parsed;
use crate::seam::{Key, Kind, Object};

pub struct Observed {
    pub settings: Arc<Settings>,
    pub now: Timestamp,
    /// When the [grace](crate::grace) for the last operator's requests ends.
    pub grace_ends: Timestamp,
    pub ironic_version: Microversion,
    pub raw: Object,
    /// The same host, or why it does not parse.
    pub host: Result<Parsed, String>,
    pub memory: Memory,
    pub facts: Facts,
}

/// Something that a decision can ask for. Each fills the field of [`Facts`] with its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The host's node, by stored ID and then by name.
    Node,
    Namesake,
    MacRival,
    BmcRivals,
    Occupant,
    MacOwner(String),
    Ports(Uuid),
    Inventory(Uuid),
    Obstacles(Uuid),
    Bios(Uuid),
    Firmware(Uuid),
    Media(Uuid),
    BmcSubscriptions(Uuid),
    IsIpv6(String),
    Object(Kind, String),
    Shared(String),
    Slot,
}

/// What one reconcile over a host has learnt so far. An outer `None` means "not asked yet".
#[derive(Default)]
pub struct Facts {
    pub node: Option<Lookup<Arc<Node>>>,
    /// A node with the host's bare name, as early releases of Metal3 made them.
    pub namesake: Option<Option<Node>>,
    /// A registered host with the same boot MAC.
    pub mac_rival: Option<Option<Key>>,
    /// The other hosts whose BMC address may lead to the same server, and their nodes.
    pub bmc_rivals: Option<Vec<(Object, Option<Node>)>>,
    /// A node of another name that leads to the same server, and keeps this host from it.
    pub occupant: Option<Option<Node>>,
    pub mac_owners: BTreeMap<String, Option<Node>>,
    pub ports: Option<Vec<Port>>,
    pub inventory: Option<Option<Value>>,
    /// Why Ironic would not deploy the node.
    pub obstacles: Option<Vec<String>>,
    pub bios: Option<Option<Vec<BiosSetting>>>,
    pub firmware: Option<Option<Vec<FirmwareComponent>>>,
    /// What the BMC says, or why it does not.
    pub media: Option<Result<Vec<VirtualMedia>, String>>,
    pub bmc_subscriptions: Option<Result<Vec<Subscription>, String>>,
    /// Whether the BMC's name stands for an IPv6 address.
    pub is_ipv6: Option<bool>,
    /// The names of the host's BMCEventSubscriptions.
    pub subscriptions: Vec<String>,
    /// The objects for which the API server has refused a write.
    pub unwritable: BTreeSet<(Kind, String)>,
    /// Objects in the host's namespace.
    pub objects: BTreeMap<(Kind, String), Lookup<Object>>,
    /// Whether another host still needs the Secret of this name.
    pub shared: BTreeMap<String, bool>,
    /// Whether the host may be busy without exceeding the provisioning limit.
    pub slot: Option<Slot>,
    /// The calls that Ironic has refused, and why.
    pub refusals: Vec<(Call, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Granted,
    Denied,
    /// Denied, but a verb of the last operator may still be on its way. Stored as delayed, the
    /// host would not count after one more crash.
    Unsettled,
}

/// A thing or its absence, either read in this reconcile or taken from a cache.
pub struct Lookup<T> {
    pub found: Option<T>,
    pub live: bool,
}

impl<T> Lookup<T> {
    pub fn live(found: Option<T>) -> Self {
        Self { found, live: true }
    }

    pub fn cached(found: Option<T>) -> Self {
        Self { found, live: false }
    }
}

#[cfg(test)]
impl Observed {
    pub fn of(host: Value) -> Self {
        Self {
            settings: Arc::default(),
            now: Timestamp::UNIX_EPOCH,
            grace_ends: Timestamp::UNIX_EPOCH,
            ironic_version: Microversion::NEWEST,
            host: Parsed::of(&host),
            raw: Object::new(host),
            memory: Memory::default(),
            facts: Facts::default(),
        }
    }
}
