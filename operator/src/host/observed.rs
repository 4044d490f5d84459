//! All that a decision may look at.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::Microversion;
use pyrite_api_spec::wire::{
    BiosSetting, FirmwareComponent, Node, Port, Subscription, VirtualMedia,
};
use pyrite_provisioner::Call;
use serde_json::Value;
use uuid::Uuid;

use crate::Settings;
use crate::crd::{BareMetalHost, CredentialsStatus};
use crate::host::Step;
use crate::host::firmware::changes::Sent;
use crate::host::firmware::mirror::Mirrored;
use crate::host::resources::Backoff;
use crate::object::Event;
use crate::seam::{Key, Kind, Object};

/// How long after a start a request of the last operator may still be on its way.
pub const GRACE: SignedDuration = SignedDuration::from_secs(30);

pub struct Observed {
    pub settings: Arc<Settings>,
    pub now: Timestamp,
    /// Until then, a request of the last operator may still be on its way.
    pub grace_ends: Timestamp,
    pub ironic_version: Microversion,
    pub raw: Object,
    /// The same host, or why it does not parse.
    pub host: Result<BareMetalHost, String>,
    pub memory: Memory,
    pub facts: Facts,
}

/// Something that a decision can ask for. Each fills the field of [`Facts`] with its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// The host's node, by stored ID and then by name.
    Node,
    Namesake,
    Rival,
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
    pub rival: Option<Option<Key>>,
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

/// Hints that outlast a reconcile. A crash loses them, which costs a request or an early retry and is
/// never unsafe.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The stored error is waiting out its back-off. A new spec or Secret ends that early.
    pub backing_off: bool,
    pub generation: Option<i64>,
    pub credentials: CredentialsStatus,
    /// Ironic accepted a verb since the stored error, which is therefore history.
    pub retried: bool,
    pub login_sent: Option<(Uuid, CredentialsStatus)>,
    /// The node and the boot MAC for which the ports were last found complete.
    pub ports_checked: Option<(Uuid, String)>,
    /// Ironic accepted a request to switch the server on (true) or off.
    pub power_requested: Option<bool>,
    /// The server has run since this operator started, so no earlier one was changing its disc.
    pub seen_on: bool,
    /// Since when the host has waited for Ironic to read the power state.
    pub power_unknown_since: Option<Timestamp>,
    pub inspection_started: bool,
    pub reported: Option<Event>,
    /// The host waits for something outside Ironic, and needs no provisioning slot meanwhile.
    pub stalled: bool,
    /// The annotations for which a server that may not be off has been rebooted.
    pub rebooted: BTreeSet<String>,
    pub sent: Option<Sent>,
    /// The condition that announces a change is this operator's own.
    pub announced: bool,
    /// Until when an earlier operator's `deleted` may land. Set when the host is first seen.
    pub late_undeploy_until: Option<Timestamp>,
    /// The same for an `adopt`. Set when the node is first looked for.
    pub late_adoption_until: Option<Timestamp>,
    pub mirrored: BTreeMap<Kind, Mirrored>,
    /// The disc that Ironic last agreed to insert, or nothing if it was to eject it.
    pub disc_sent: Option<String>,
    /// The UID of the last subscription that the BMC accepted, and its ID there.
    pub subscribed: Option<(String, String)>,
    /// The UIDs of subscriptions that no earlier operator had taken on.
    pub new_subscriptions: BTreeSet<String>,
    /// By the UID of the object that could not be served.
    pub backoffs: BTreeMap<String, Backoff>,
    /// Since when each reconcile has failed for want of an answer from Ironic.
    pub outage: Option<Timestamp>,
    pub is_ipv6: Option<(String, bool)>,
}

impl Memory {
    /// A verb can make Ironic read the BIOS and the firmware anew.
    pub fn doubt_firmware(&mut self) {
        self.mirrored.values_mut().for_each(|mirrored| mirrored.as_of = None);
    }

    pub fn report_once(&mut self, event: Event) -> Option<Step> {
        let is_new = self.reported.replace(event.clone()).as_ref() != Some(&event);
        is_new.then_some(Step::Report(event))
    }
}
