//! What is known of each host and each server, for the promises to judge by.

use std::collections::{BTreeMap, BTreeSet};

use pyrite_api_spec::admin::{self, Server};
use pyrite_api_spec::{ProvisionState as State, Verb};
use pyrite_operator::seam::{Key, Kind, Object};
use pyrite_simulator::{NodeSummary, Simulator};
use serde_json::Value;
use uuid::Uuid;

use super::terms::{self, Terms};
use super::verdict::Verdict;
use super::{Excuse, Promise};
use crate::cluster::Embedded;
use crate::file::RequestKind;
use crate::names::node_name;

/// The key in `extra` with which the operator marks the nodes that it creates.
pub const MARK: &str = "pyrite_host_uid";

#[derive(Clone, Copy)]
pub struct World<'a> {
    pub cluster: &'a Embedded,
    pub simulator: &'a Simulator,
}

/// Who caused a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Actor {
    Operator,
    /// A request whose sender has crashed.
    Latecomer,
    /// One that has outlived its sender's time-out, or has been answered with an error.
    Overdue,
    /// One of which a restore and a crash have left no record.
    Forgotten,
    /// A controller under test, which works on top of hosts.
    Controller,
    /// The cluster's backup.
    Restore,
    Other,
}

/// What a request of the operator is, and whom it concerns.
#[derive(Clone)]
pub struct Label {
    pub kind: RequestKind,
    pub host: Option<Key>,
    pub node: Option<Uuid>,
    /// The kind of object that a request to Kubernetes is about.
    pub object: Option<Kind>,
    /// It is to a Secret or a firmware schema, which can serve many hosts.
    pub is_shared: bool,
}

/// What has happened to the hosts of one name.
#[derive(Clone, Default)]
pub struct HostRecord {
    pub verbs: Vec<Verb>,
    pub events: Vec<String>,
    /// Those that the operator has made for it.
    pub nodes: Vec<Uuid>,
    pub latest: Option<Object>,
    /// The versions that the operator may still be acting on, without those that ask nothing new.
    pub asked: Vec<Object>,
    /// Since the first of those, the host has been shown as off.
    pub was_off: bool,
    pub had_data_image: bool,
    /// Ironic's last order for it was a late one.
    pub met_late_request: bool,
    pub terms: Terms,
    /// The terms of the operator's last write to Ironic that has arrived.
    pub arriving: Terms,
    /// The terms of the request that the server is acting on.
    pub acting_on: Terms,
    /// The present deployment has been in `wait call-back`.
    pub has_waited: bool,
    /// Ironic has accepted an abort of the present work.
    pub interrupted: bool,
    /// The forced detach has fallen back to undeploying.
    pub fell_back: bool,
    /// Someone else has changed its status or its node, and it has not rested in health since.
    pub meddled: bool,
    /// Ironic has gone back to a backup, and the operator has not used its node since.
    pub node_is_restored: bool,
    /// The address of its server's BMC, as the simulator spells it.
    pub server: Option<String>,
    /// Those of every server that it has named.
    pub servers: BTreeSet<String>,
    /// It reached `provisioned` through `provisioning`.
    pub deployed_by_operator: bool,
    /// Its hardware details are those of its last inspection.
    pub inspected: bool,
    pub deployments: u32,
    /// The most failures in a row since it was deleted.
    pub failures_in_deletion: u64,
    /// It has been past `registering`.
    pub was_registered: bool,
    /// An update policy has at some time allowed its servicing.
    pub had_policy: bool,
    /// The user has rebooted it since last changing its resources, with the reason why the operator
    /// may have missed that change.
    pub rebooted: Option<Option<Excuse>>,
    pub writes: u64,
}

#[derive(Clone, Default)]
pub struct ServerRecord {
    /// Those that name it, or ever did.
    pub hosts: BTreeSet<Key>,
    pub tenancy: Option<Tenancy>,
    /// It has been deployed to, and no cleaning has ended since.
    pub is_used: bool,
    /// The host that it was last deployed to for, or has run for.
    pub used_by: Option<Key>,
    pub is_being_erased: bool,
    /// Since that deployment, its host has lost its status.
    pub is_disowned: bool,
    /// Since that deployment, Ironic has lost its node.
    pub lost_its_node: bool,
    /// Ironic's last order for it came from another client.
    pub obeys_another: bool,
    /// That order landed late, and no operator could have fenced it: a restore had just brought its
    /// node's UUID back, or had lost the record of it.
    pub obeys_an_unfenced_order: bool,
    /// What has changed in a way that the operator cannot see.
    pub unseen: BTreeSet<Part>,
}

/// A host has told its user that the server runs.
#[derive(Clone)]
pub struct Tenancy {
    pub host: Key,
    /// The version that says what it runs.
    pub version: Object,
    /// The user has asked for its end.
    pub is_given_up: bool,
    /// The host's status has lost track of it.
    pub is_forgotten: bool,
    /// So has Ironic.
    pub lost_its_node: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::VariantArray)]
pub enum Part {
    Disk,
    Power,
    Inventory,
    Raid,
    Bios,
    Firmware,
    /// The BMC's virtual drive and subscriptions.
    Drive,
}

#[derive(Clone)]
pub struct Records {
    pub verdict: Verdict,
    pub ironic: admin::Settings,
    pub provisioning_limit: usize,
    pub max_provisioning_retries: u32,
    pub shard: Option<String>,
    pub hosts: BTreeMap<Key, HostRecord>,
    pub servers: BTreeMap<String, ServerRecord>,
    /// The versions of each Secret that the operator may still be acting on.
    pub secrets: BTreeMap<Key, Vec<Object>>,
    /// The hosts that have ever needed each Secret.
    pub readers: BTreeMap<Key, BTreeSet<Key>>,
    /// The hosts' resources that the operator has created.
    pub made: BTreeSet<(Kind, Key)>,
    /// The nodes that the journal last showed as busy. Some may be gone.
    /// Each with who began its present stretch of work.
    pub busy_nodes: BTreeMap<Uuid, Actor>,
    /// Nodes that a late request or a restore made, which no look-up could have been sure to find.
    pub latecomers: BTreeMap<Uuid, Excuse>,
    /// The nodes that another client has made, and that are still there.
    pub foreign_nodes: BTreeSet<Uuid>,
    /// A fault has held the operator up, and it has not caught up since.
    pub is_hindered: bool,
    pub is_retrying: bool,
    /// Ironic has gone back to a backup since the operator last caught up.
    pub is_newly_restored: bool,
    /// The operator's watches deliver nothing.
    pub is_stalled: bool,
    /// The nodes whose inspection ends with a client's inventory, which may leave anything out.
    pub reported_by_another: BTreeSet<Uuid>,
}

pub fn is_busy(state: State) -> bool {
    use State::{CleanWait, Cleaning, Deleting, DeployWait, Deploying, InspectWait, Inspecting};
    matches!(
        state,
        Inspecting | InspectWait | Cleaning | CleanWait | Deploying | DeployWait | Deleting
    )
}

impl Actor {
    pub fn is_operator(self) -> bool {
        self == Self::Operator || self.is_late()
    }

    pub fn is_late(self) -> bool {
        matches!(self, Self::Latecomer | Self::Overdue | Self::Forgotten)
    }
}

impl World<'_> {
    pub fn node(self, host: &Key) -> Option<NodeSummary> {
        self.simulator.node(&node_name(host))
    }

    pub fn server(self, host: &Value) -> Option<Server> {
        self.simulator.server_at(host["spec"]["bmc"]["address"].as_str()?)
    }

    pub fn resource(&self, kind: Kind, key: &Key) -> Option<&Value> {
        self.cluster.get(kind, key).map(|it| &**it)
    }
}

impl HostRecord {
    pub fn has_asked(&self, what: impl Fn(&Value) -> bool) -> bool {
        self.asked.iter().any(|version| what(version))
    }
}

impl Records {
    pub fn host_mut(&mut self, host: &Key) -> &mut HostRecord {
        self.hosts.entry(host.clone()).or_default()
    }

    pub fn server_of(&self, host: &Key) -> Option<&ServerRecord> {
        self.servers.get(self.hosts.get(host)?.server.as_ref()?)
    }

    pub fn server_of_mut(&mut self, host: &Key) -> Option<&mut ServerRecord> {
        self.servers.get_mut(self.hosts.get(host)?.server.as_ref()?)
    }

    /// Whether this operator is to act on the host now.
    pub fn is_managed(&self, host: &Value) -> bool {
        let label = |name: &str| host["metadata"]["labels"][name].as_str();
        !terms::is_annotated(host, terms::PAUSED)
            && label(terms::OWNER).or(self.shard.as_ref().and(label(terms::SHARD)))
                == self.shard.as_deref()
    }

    /// Whether the operator has made this node. Only pyrite's marks them.
    pub fn is_operators(&self, node: &NodeSummary) -> bool {
        !node.extra[MARK].is_null()
            || self.verdict.is_foreign()
                && self.hosts.values().any(|it| it.nodes.contains(&node.uuid))
    }

    pub fn hindrance(&self) -> Option<Excuse> {
        Excuse::Hindered.when(self.is_hindered)
    }

    pub fn meddling(&self, host: &Key) -> Option<Excuse> {
        Excuse::Meddling.when(self.hosts.get(host).is_some_and(|it| it.meddled))
    }

    pub fn sharing(&self, host: &Key) -> Option<Excuse> {
        Excuse::SharedServer.when(self.server_of(host).is_some_and(|it| it.hosts.len() > 1))
    }

    pub fn unseen(&self, host: &Key, part: Part) -> Option<Excuse> {
        Excuse::ChangedUnseen.when(self.server_of(host).is_some_and(|it| it.unseen.contains(&part)))
    }

    /// Reports a request that a promise forbids.
    pub fn sent(&self, promise: Promise, write: &Label, excuse: Option<Excuse>, although: &str) {
        if let Some(host) = &write.host {
            let what = format_args!("`{}` was sent although {although}", write.kind);
            self.verdict.fail_unless(excuse, promise, host, what);
        }
    }
}
