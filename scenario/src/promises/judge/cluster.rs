//! Taking in the changes to the cluster.

use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::admin::{Power, Timing};
use pyrite_operator::seam::{Key, Kind, Object};
use pyrite_simulator::Simulator;
use serde_json::Value;
use strum::VariantArray;

use super::Judge;
use crate::cluster::{Change, is_terminating};
use crate::kinds::PER_HOST;
use crate::names::{is_about_pool, subject_of};
use crate::promises::records::{Actor, Part, World};
use crate::promises::terms::{
    self, Detach, REBOOT, STATUS, Terms, has_our_finalizer, is_annotated,
};
use crate::promises::{
    Excuse, convergence, detached, interruption, leftovers, limit, one_node, paused, provisioned,
    truth, unasked, undone,
};

impl Judge {
    pub fn cluster_changed(&mut self, change: &Change, actor: Actor, world: World) {
        let Change { kind, key, old, new } = change;
        self.pools.changed(&self.records.verdict, change, actor);
        match (*kind, old, new) {
            (Kind::HOST, ..) => self.host_changed(change, actor, world),
            (Kind::EVENT, None, Some(event)) if !is_about_pool(event) => {
                let reason = event["reason"].as_str().map(str::to_owned);
                self.records.host_mut(&subject_of(event)).events.extend(reason);
            }
            (Kind::SECRET, ..) => {
                if old.as_ref().map(|it| &it["data"]) != new.as_ref().map(|it| &it["data"]) {
                    self.records.secrets.entry(key.clone()).or_default().extend(old.clone());
                }
                leftovers::secret_changed(&self.records, change, actor, world);
            }
            _ if PER_HOST.contains(kind) => self.resource_changed(change, actor),
            _ => {}
        }
    }

    fn resource_changed(&mut self, Change { kind, key, old, new }: &Change, actor: Actor) {
        let asks = [old, new].map(|it| it.as_ref().map(|it| (&it["spec"], is_terminating(it))));
        let allows = |it: &Object| {
            it["spec"].as_object().into_iter().flatten().any(|(_, when)| when == "onReboot")
        };
        if old.is_none() {
            let (made, id) = (&mut self.records.made, (*kind, key.clone()));
            _ = if actor.is_operator() { made.insert(id) } else { made.remove(&id) };
        } else if !actor.is_operator()
            && new.as_ref().is_some_and(|it| it["metadata"]["ownerReferences"].is_null())
        {
            self.records.made.remove(&(*kind, key.clone()));
        }
        let record = self.records.host_mut(key);
        record.had_policy |= *kind == Kind::UPDATE_POLICY && new.as_ref().is_some_and(allows);
        record.had_data_image |= *kind == Kind::DATA_IMAGE;
        record.inspected &= *kind != Kind::HARDWARE_DATA || actor.is_operator() || new.is_none();
        record.rebooted.take_if(|_| asks[0] != asks[1]);
    }

    fn host_changed(&mut self, change: &Change, actor: Actor, world: World) {
        let (key, old, new) = (&change.key, change.old.as_deref(), change.new.as_deref());
        let released =
            old.filter(|old| has_our_finalizer(old) && !new.is_some_and(has_our_finalizer));
        self.note_reboot(change, actor, world);
        if let Some(host) = &change.new {
            self.note_server(key, old, host, actor, world.simulator);
            self.note_version(key, old, host, actor);
        }
        let records = &mut self.records;
        let record = records.host_mut(key);
        record.latest.clone_from(&change.new);
        record.meddled |= released.is_some() && !actor.is_operator();
        if new.is_none() {
            record.terms = Terms::default();
        }
        record.fell_back &= record.terms.detach == Some(Detach::Forced) && !record.terms.paused;
        if !self.restless.contains(key) {
            self.restless.insert(key.clone());
        }

        if let Some(host) = &change.new {
            let terms = records.host_mut(key).terms;
            detached::host_changed(records, terms);
            interruption::host_changed(records, terms);
            provisioned::host_changed(records, terms);
            paused::host_changed(records, terms);
            unasked::host_changed(records, key, old, host, actor, world);
            if old.is_none() || actor == Actor::Restore {
                undone::host_rewritten(records, key, host);
            }
        }
        if let Some((old, new)) = old.zip(new).filter(|_| actor.is_operator()) {
            convergence::host_stored(records, key, old, new);
            limit::host_stored(records, key, new);
            if !records.verdict.is_foreign() {
                truth::host_stored(records, key, old, new);
            }
            undone::host_stored(records, key, old, new);
        }
        if let Some(released) = released.filter(|_| actor.is_operator()) {
            one_node::host_released(records, released, world);
            undone::host_released(records, released, world);
        }
        if new.is_none() {
            unasked::host_went(records, key);
        }
    }

    fn note_version(&mut self, key: &Key, old: Option<&Value>, new: &Object, actor: Actor) {
        let record = self.records.host_mut(key);
        let (state, status) = (terms::state(new), &new["status"]);
        let was = old.map(terms::state);
        let is_continued = old.filter(|_| actor != Actor::Restore);
        record.terms =
            is_continued.map_or(Terms::default(), |_| record.terms).next(is_continued, new);
        let differs =
            |field| old.is_none_or(|old| old["metadata"][field] != new["metadata"][field]);
        if actor == Actor::Restore
            || ["generation", "annotations", "labels"].into_iter().any(differs)
        {
            record.asked.push(new.clone());
            leftovers::host_changed(&mut self.records, key, new);
        }
        let record = self.records.host_mut(key);
        record.was_off |= status["poweredOn"] != true;
        if old.is_none() {
            (record.was_registered, record.failures_in_deletion) = (false, 0);
        }
        record.was_registered |= !matches!(state, "" | "unmanaged" | "registering" | "deleting");
        if is_terminating(new) {
            let failures = status["errorCount"].as_u64().unwrap_or(0);
            record.failures_in_deletion = record.failures_in_deletion.max(failures);
        }
        let is_rewritten =
            !actor.is_operator() && old.map_or(&Value::Null, |it| &it["status"]) != status;
        record.deployments += u32::from(state == "provisioning" && was != Some(state));
        record.deployed_by_operator = match state {
            _ if is_rewritten || is_annotated(new, terms::RESOLVE) => false,
            "provisioned" => record.deployed_by_operator,
            state => state == "provisioning",
        };
        if was != Some(state) || is_rewritten || is_annotated(new, terms::HARDWARE_DETAILS) {
            let has_ended =
                was == Some("inspecting") && terms::inspects(new) && state == "preparing";
            record.inspected = (record.inspected || has_ended)
                && old.is_some()
                && !is_rewritten
                && !is_annotated(new, terms::HARDWARE_DETAILS);
        }
        let is_working = matches!(state, "provisioning" | "deprovisioning");
        record.meddled |= is_rewritten
            || actor == Actor::Restore
            || is_annotated(new, STATUS)
            || is_working && terms::is_external(new);
        if let Some(server) = self.records.server_of_mut(key).filter(|_| is_rewritten) {
            server.unseen.extend(Part::VARIANTS);
        }
    }

    fn note_server(
        &mut self,
        key: &Key,
        old: Option<&Value>,
        new: &Value,
        actor: Actor,
        simulator: &Simulator,
    ) {
        let [was, is] = [old, Some(new)].map(|host| host?["spec"]["bmc"]["address"].as_str());
        if was == is && old.is_some() {
            return;
        }
        let server = is.and_then(|it| simulator.server_at(it)?.bmc.address);
        let record = self.records.host_mut(key);
        let has_moved = (was.is_some() || actor == Actor::Restore) && record.server != server;
        record.meddled |= has_moved;
        // A new host inherits the subscriptions and resources of the last one of its name.
        let has_moved = has_moved || record.servers.iter().any(|it| Some(it) != server.as_ref());
        record.servers.extend(server.clone());
        record.server.clone_from(&server);
        if let Some(server) = server {
            let server = self.records.servers.entry(server).or_default();
            server.hosts.insert(key.clone());
            server.unseen.extend(Part::VARIANTS.iter().filter(|_| has_moved));
        }
    }

    fn note_reboot(&mut self, Change { key, old, new, .. }: &Change, actor: Actor, world: World) {
        let in_service = |host: &&Object| {
            terms::state(host).ends_with("provisioned") && terms::detach_options(host).is_none()
        };
        // Only a server that goes off is changed by its reboot.
        let host =
            new.as_ref().filter(in_service).filter(|it| it["spec"]["disablePowerOff"] != true);
        let asks = |host: &Object| is_annotated(host, REBOOT);
        let runs = |host: &Object| {
            world.node(key).is_some_and(|node| !node.locked && node.state == State::Active)
                && world.server(host).is_some_and(|server| server.power == Power::On)
        };
        let starts = !old.as_ref().is_some_and(asks)
            && host.is_some_and(|it| asks(it) && it["status"]["poweredOn"] == true && runs(it));
        let ironic = &self.records.ironic;
        let is_instant = ironic.timing == Timing::Instant || !ironic.durations.is_empty();
        let excuse =
            Excuse::Hindered.when(self.records.is_stalled).or(Excuse::TooFast.when(is_instant));
        // The operator may never have seen a request that someone else has taken back.
        let host =
            host.filter(|it| asks(it) || actor.is_operator() || !old.as_ref().is_some_and(asks));
        let record = self.records.host_mut(key);
        record.rebooted = host.and(starts.then_some(excuse).or(record.rebooted));
    }
}
