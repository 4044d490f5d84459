//! From a world to its saved form.
//!
//! Structs are taken apart in full, so that a new field does not compile until it is saved.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::Entry;
use serde_json::json;

use super::format::*;
use crate::message::Spoil;
use crate::world::agenda::{Job, Lane, Owner, Timer};
use crate::world::journal::Journal;
use crate::world::names::FormerNames;
use crate::world::requests::Held;
use crate::world::rules::Armed;
use crate::world::{Machine, Node, Ticket, World};

impl World {
    pub fn saved(&self) -> SavedWorld {
        let Self {
            profile,
            settings,
            clock,
            nodes,
            servers,
            rules,
            journal,
            listed_vendors,
            models,
            former_names,
            seed,
            agenda,
            uuids,
            request_ids,
            held,
            tables,
            // These belong to the process and its connections.
            api: _,
            address: _,
            is_relay: _,
            has_logins: _,
            revision: _,
            answers: _,
            met: _,
            watchers: _,
            last_ticket: _,
        } = self;
        let tickets: Vec<_> = held.keys().copied().collect();
        let timer = |(owner, timer)| saved_timer(self.purpose(owner, &tickets), timer);
        let by_node = servers.by_node.iter();
        let (mut registries, mut places) = (Vec::new(), BTreeMap::new());
        let mut place_of = |registry: &Arc<_>| {
            *places.entry(Arc::as_ptr(registry)).or_insert_with(|| {
                registries.push(Arc::clone(registry));
                registries.len() - 1
            })
        };
        let saved_servers =
            servers.all().map(|it| saved_server(it, it.registry.as_ref().map(&mut place_of)));
        SavedWorld {
            profile: *profile,
            seed: *seed,
            clock: *clock,
            now: agenda.now(),
            settings: json!(settings),
            uuids_drawn: Count(uuids.used()),
            request_ids_drawn: Count(request_ids.used()),
            listed_vendors: listed_vendors.clone(),
            servers: saved_servers.collect(),
            registries,
            models: models.iter().map(|(name, it)| (name.clone(), it.spec.clone())).gather(),
            departed: servers.departed.clone(),
            servers_made: Count(servers.last_id),
            servers_by_node: by_node
                .filter_map(|(name, &id)| Some((name.clone(), servers.get(id)?.shown.id.clone())))
                .gather(),
            nodes: nodes.rows().values().map(|node| self.saved_node(node)).collect(),
            records: tables.saved(),
            rules: rules.armed.values().map(saved_rule).collect(),
            rules_made: Count(rules.last_id),
            held_requests: held.values().map(saved_request).collect(),
            timers: agenda.in_order().map(timer).collect(),
            journal: saved_journal(journal, former_names),
        }
    }

    fn saved_node(&self, node: &Node) -> SavedNode {
        let Node {
            record,
            uuid: _,
            is_noted_in_maintenance: _,
            server,
            agent,
            awaits_heartbeat,
            power_watch,
            agent_certificate,
            inventory,
            bios,
            firmware,
            work: [operation, power_change],
        } = node;
        SavedNode {
            fields: record.saved(),
            server: self.servers[*server].shown.id.clone(),
            agent_boot: *agent,
            awaits_heartbeat: *awaits_heartbeat,
            agent_certificate: agent_certificate.clone(),
            power_watch: *power_watch,
            inventory: inventory.clone(),
            bios: bios.clone(),
            firmware: firmware.clone(),
            operation: operation.clone(),
            power_change: power_change.clone(),
        }
    }

    fn purpose(&self, owner: Owner, tickets: &[Ticket]) -> Purpose {
        let uuid = |node| self.nodes[node].record.uuid().to_owned();
        match owner {
            Owner::Work(Job { node, lane }) | Owner::Overdue(Job { node, lane }) => match lane {
                Lane::Provision => Purpose::Operation(uuid(node)),
                Lane::Power => Purpose::PowerChange(uuid(node)),
            },
            Owner::PowerSync(node) => Purpose::PowerSync(uuid(node)),
            Owner::StaleError(node) => Purpose::StaleError(uuid(node)),
            Owner::Allocation(id) => Purpose::Allocation(self.tables.allocations[id].uuid().into()),
            Owner::Write(server) => Purpose::Write(self.servers[server].shown.id.clone()),
            Owner::Request(own) => Purpose::HeldRequest(tickets.partition_point(|&it| it < own)),
            Owner::Return(id) => Purpose::ConductorReturn(self.tables.conductors[id].uuid().into()),
            Owner::Startup => Purpose::Startup,
        }
    }
}

fn saved_server(machine: &Machine, registry: Option<usize>) -> SavedServer {
    let Machine {
        shown,
        password,
        node_uuid,
        boots,
        write,
        follows_ports,
        has_own_disks,
        inventory,
        registry: _,
        boots_legacy,
        chance,
        phases,
        declaration,
        label,
    } = machine;
    SavedServer {
        shown: shown.clone(),
        password: password.clone(),
        node_uuid: *node_uuid,
        boots: Count(*boots),
        write: write.clone(),
        follows_ports: *follows_ports,
        has_own_disks: *has_own_disks,
        boots_legacy: *boots_legacy,
        inventory: inventory.clone(),
        registry,
        phases: phases.clone(),
        declaration: declaration.clone(),
        stream: label.clone(),
        drawn: Count(chance.used()),
    }
}

fn saved_rule(Armed { shown, chance, .. }: &Armed) -> SavedRule {
    let (hits, drawn) = (Count(shown.hits), Count(chance.used()));
    SavedRule { id: shown.id, rule: shown.rule.clone(), hits, drawn }
}

fn saved_request(Held { request, spoil }: &Held) -> HeldRequest {
    let fault = |Spoil { status, applied }| Fault { status: status.map(u16::from), applied };
    HeldRequest { request: request.clone(), fault: spoil.map(fault) }
}

fn saved_timer(purpose: Purpose, timer: &Timer) -> SavedTimer {
    let Timer { left, limit, since, pauses, slot: _ } = timer;
    let signed = |span: Duration| span.try_into().unwrap_or(SignedDuration::MAX);
    SavedTimer {
        purpose,
        since: *since,
        left: left.iter().map(|&(rule, time)| Stretch { rule, time: signed(time) }).collect(),
        time_out: limit.map(signed),
        paused_by: pauses.clone(),
    }
}

fn saved_journal(journal: &Journal, FormerNames { bearers, last }: &FormerNames) -> SavedJournal {
    let Journal { shelves: [reads, changes], seq, dropped } = journal;
    SavedJournal {
        seq: Count(*seq),
        dropped: Count(*dropped),
        reads: reads.kept.iter().map(|it| Entry::clone(it)).collect(),
        changes: changes.kept.iter().map(|it| Entry::clone(it)).collect(),
        nodes_by_name: bearers.clone().into_iter().collect(),
        last_names: last.clone().into_iter().collect(),
    }
}
