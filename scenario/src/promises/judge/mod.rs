//! Following a run in process: each event goes into the records, and to the promises that it concerns.

mod cluster;
mod journal;

use std::collections::{BTreeMap, BTreeSet};

use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::admin::{self, ServerSpec};
use pyrite_operator::Settings;
use pyrite_operator::seam::{Key, Kind};
use pyrite_simulator::Simulator;
use serde_json::Value;
use strum::VariantArray;
use uuid::Uuid;

use super::records::{Actor, HostRecord, Label, Part, Records, World};
use super::terms::{self, Terms};
use super::verdict::Verdict;
use super::{
    as_asked, convergence, detached, interruption, leftovers, one_node, paused, pools, provisioned,
    truth, unasked,
};

#[derive(Clone)]
pub struct Judge {
    pub(super) records: Records,
    pools: pools::Pools,
    hosts_of_nodes: BTreeMap<Uuid, Key>,
    /// The address of the BMC of each server, by its ID.
    addresses: BTreeMap<String, Option<String>>,
    /// The hosts that have changed since they were last at rest.
    restless: BTreeSet<Key>,
}

impl Judge {
    pub fn new(ironic: &admin::Settings, operator: &Settings, is_foreign: bool) -> Self {
        let records = Records {
            verdict: Verdict::new(is_foreign),
            ironic: ironic.clone(),
            provisioning_limit: operator.provisioning_limit.get(),
            max_provisioning_retries: operator.max_provisioning_retries,
            shard: operator.shard.as_ref().map(|shard| shard.name().into()),
            hosts: BTreeMap::new(),
            servers: BTreeMap::new(),
            secrets: BTreeMap::new(),
            readers: BTreeMap::new(),
            made: BTreeSet::new(),
            busy_nodes: BTreeMap::new(),
            latecomers: BTreeMap::new(),
            foreign_nodes: BTreeSet::new(),
            is_hindered: false,
            is_retrying: false,
            is_newly_restored: false,
            is_stalled: false,
            reported_by_another: Default::default(),
        };
        let (pools, hosts_of_nodes, addresses, restless) = Default::default();
        Self { records, pools, hosts_of_nodes, addresses, restless }
    }

    pub fn verdict(&self) -> &Verdict {
        &self.records.verdict
    }

    pub fn record(&self, host: &Key) -> Option<&HostRecord> {
        self.records.hosts.get(host)
    }

    pub fn terms(&self, host: Option<&Key>) -> Terms {
        host.and_then(|host| self.record(host)).map(|record| record.terms).unwrap_or_default()
    }

    pub fn host_of(&self, node: Uuid) -> Option<Key> {
        self.hosts_of_nodes.get(&node).cloned()
    }

    /// The hosts that have named the same server as this one.
    pub fn neighbours(&self, host: &Key) -> impl Iterator<Item = &Key> {
        self.records.server_of(host).into_iter().flat_map(|server| &server.hosts)
    }

    /// For a run that begins with nodes.
    #[cfg(test)]
    pub fn know_nodes(&mut self, simulator: &Simulator) {
        let nodes = simulator.nodes().into_iter();
        self.hosts_of_nodes
            .extend(nodes.filter_map(|it| Some((it.uuid, crate::names::host_of_node(&it.name?)?))));
    }

    pub fn hinder(&mut self) {
        self.records.is_hindered = true;
    }

    pub fn set_stalled(&mut self, is_stalled: bool) {
        (self.records.is_stalled, self.records.is_hindered) = (is_stalled, true);
    }

    pub fn is_stalled(&self) -> bool {
        self.records.is_stalled
    }

    /// The operator has nothing left to do, so what was asked for and withdrawn no longer counts.
    pub fn caught_up(&mut self, world: World) {
        let records = &mut self.records;
        (records.is_hindered, records.is_newly_restored) = (false, false);
        self.pools.caught_up();
        self.restless.retain(|key| {
            let Some(host) = records.hosts.get(key).and_then(|it| it.latest.clone()) else {
                return false;
            };
            if !records.is_managed(&host) || !is_at_rest(world, &host) {
                return true;
            }
            let record = records.host_mut(key);
            (record.was_off, record.meddled) = (host["status"]["poweredOn"] != true, false);
            record.had_data_image = world.resource(Kind::DATA_IMAGE, key).is_some();
            record.asked = vec![host.clone()];
            unasked::host_rests(records, key, &host);
            false
        });
        if self.restless.is_empty() {
            records.secrets.clear();
        }
    }

    /// Nothing more will happen without a step.
    pub fn went_quiet(&mut self, world: World, is_retrying: bool) {
        self.records.is_retrying = is_retrying;
        interruption::went_quiet(&self.records, world);
        if !self.records.is_stalled {
            convergence::check_reports(&self.records, world);
        }
    }

    /// The faults have ended, and the operator has had a day.
    pub fn ended(&mut self, world: World) {
        self.records.is_retrying = false;
        let records = &self.records;
        for host in world.cluster.list(Kind::HOST).filter(|host| records.is_managed(host)) {
            if let Some(server) = convergence::check_host(records, world, host) {
                as_asked::check_host(records, world, host, &server);
                truth::check_host(records, world, host, &server);
            }
        }
        one_node::ended(records, world);
        leftovers::check_nodes(records, world);
        if !records.verdict.is_foreign() {
            convergence::check_reports(records, world);
            pools::ended(&records.verdict, world.cluster);
            convergence::check_subscriptions(records, world);
            leftovers::check_objects(records, world);
        }
    }

    /// What a BMC can do is plain to see at the end, so only other changes excuse anything.
    pub fn server_changed(&mut self, host: &Key, change: &ServerSpec) {
        let ServerSpec { power, image, raid, bios, firmware, .. } = change.clone();
        let rest = ServerSpec {
            power,
            image,
            raid,
            bios,
            firmware,
            bmc: change.bmc.clone(),
            ..Default::default()
        };
        let parts = [
            (Part::Power, change.power.is_some()),
            (Part::Disk, change.image.is_some()),
            (Part::Raid, change.raid.is_some()),
            (
                Part::Bios,
                change.bios.is_some() || change.bios_registry.is_some() || change.model.is_some(),
            ),
            (Part::Firmware, change.firmware.is_some()),
            (Part::Inventory, rest != *change),
        ];
        if let Some(server) = self.records.server_of_mut(host) {
            server.unseen.extend(parts.into_iter().filter(|it| it.1).map(|it| it.0));
            server.obeys_another |= change.power.is_some();
        }
    }

    /// Ironic has gone back to a backup, which the journal is about to show.
    pub fn ironic_restored(&mut self) {
        self.records.is_newly_restored = true;
        self.records
            .hosts
            .values_mut()
            .for_each(|it| (it.meddled, it.node_is_restored) = (true, true));
        self.restless.extend(self.records.hosts.keys().cloned());
        self.records.servers.values_mut().for_each(|it| it.unseen.extend(Part::VARIANTS));
    }

    /// A write of the operator, decided under `terms`, reaches Ironic or changes the cluster.
    pub fn write_arrives(
        &mut self,
        write: &Label,
        terms: Terms,
        actor: Actor,
        simulator: &Simulator,
    ) {
        let records = &mut self.records;
        if actor.is_late() {
            records.is_hindered = true;
        }
        one_node::write_arrives(records, write, actor, simulator);
        let Some(host) = &write.host else { return };
        let record = records.host_mut(host);
        let terms = terms.and(record.terms);
        record.writes += 1;
        if write.node.is_some() {
            record.arriving = terms;
        }
        paused::write_arrives(records, write, terms);
        provisioned::write_arrives(records, write, terms);
        detached::write_arrives(records, write, terms);
        interruption::write_arrives(records, write, terms, simulator);
    }
}

/// In a stable state and in health, with a node that agrees.
fn is_at_rest(world: World, host: &Value) -> bool {
    let fitting: &[State] = match terms::state(host) {
        "available" => &[State::Available, State::Manageable],
        "provisioned" | "externally provisioned" => &[State::Active],
        _ => return false,
    };
    host["status"]["operationalStatus"] == "OK"
        && world
            .node(&Key::of(host))
            .is_some_and(|it| fitting.contains(&it.state) && !it.locked && !it.maintenance)
}
