//! Taking in the entries of the simulator's journal.

use pyrite_api_spec::admin::{Entry, Event, NodeEvent, ServerEvent};
use pyrite_api_spec::{ProvisionState as State, Verb};
use uuid::Uuid;

use super::Judge;
use crate::names::{accepted_verb, host_of_node};
use crate::promises::records::{Actor, Part, World, is_busy};
use crate::promises::{
    Excuse, Terms, as_asked, detached, interruption, limit, one_node, unasked, undone,
};

impl Judge {
    pub fn world_changed(&mut self, entry: &Entry, actor: Actor, world: World) {
        let simulator = world.simulator;
        if matches!(&entry.event, Event::Request(request) if request.method == "GET") {
            return;
        }
        let Some(uuid) = entry.uuid else { return };
        if matches!(&entry.event, Event::Request(it) if it.applied && it.path.ends_with("/continue_inspection"))
        {
            self.records.reported_by_another.insert(uuid);
        }
        if let Some(host) = entry.node.as_deref().and_then(host_of_node) {
            self.hosts_of_nodes.entry(uuid).or_insert(host);
        }
        self.note_hardware(entry, uuid, actor, world);
        let (host, records) = (self.host_of(uuid), &mut self.records);
        match entry.event {
            Event::Transition { to, .. } if is_busy(to) => {
                _ = records.busy_nodes.entry(uuid).or_insert(actor)
            }
            Event::Transition { .. } => drop(records.busy_nodes.remove(&uuid)),
            Event::Node { event: NodeEvent::Created } if actor.is_late() => {
                _ = records.latecomers.insert(uuid, Excuse::LateRequest)
            }
            Event::Node { event: NodeEvent::Created } if actor == Actor::Restore => {
                _ = records.latecomers.insert(uuid, Excuse::Meddling)
            }
            Event::Node { event: NodeEvent::Created } if actor == Actor::Other => {
                _ = records.foreign_nodes.insert(uuid)
            }
            Event::Node { .. } => drop(records.foreign_nodes.remove(&uuid)),
            _ => {}
        }
        let Some(host) = host else { return };
        let is_hindered = records.is_hindered;
        let record = records.host_mut(&host);
        match &entry.event {
            Event::Request(request) if request.applied => {
                let verb = accepted_verb(entry);
                record.verbs.extend(verb);
                record.interrupted |= verb == Some(Verb::Abort);
                record.meddled |= matches!(actor, Actor::Other | Actor::Forgotten);
                if request.target.is_some() {
                    record.node_is_restored &= actor != Actor::Operator;
                    record.met_late_request = actor.is_late();
                    record.acting_on =
                        if actor.is_operator() { record.arriving } else { Terms::default() };
                }
                self.restless.insert(host);
            }
            Event::Server { event, .. } => {
                detached::server_acts(records, &host, event);
                interruption::server_acts(records, &host, event);
            }
            Event::Transition { from, to } => {
                // Only a request that was held up can meet a deployment that has finished.
                let over = *to == State::Available || (*to == State::Active && !is_hindered);
                record.has_waited = *to == State::DeployWait || (record.has_waited && !over);
                record.interrupted &= !is_busy(*to) || is_busy(*from);
                if is_busy(*to) && !is_busy(*from) && actor.is_operator() {
                    limit::work_starts(records, &host, uuid, simulator);
                }
            }
            Event::Node { event: NodeEvent::Created } if actor.is_operator() => {
                record.nodes.push(uuid);
                one_node::node_created(records, &host, uuid, simulator);
            }
            _ => {}
        }
    }

    /// Takes in what an entry means for the server, whatever its node is called.
    fn note_hardware(&mut self, entry: &Entry, node: Uuid, actor: Actor, world: World) {
        let simulator = world.simulator;
        let of_node = || simulator.server(&node.to_string())?.bmc.address;
        let records = &mut self.records;
        match &entry.event {
            Event::Request(request) if request.applied => {
                let is_eject = request.method == "DELETE" && request.path.ends_with("/vmedia");
                let Some(address) = (request.target.is_some() || is_eject).then(of_node).flatten()
                else {
                    return;
                };
                let server = records.servers.entry(address.clone()).or_default();
                if !is_eject {
                    server.obeys_another = !actor.is_operator();
                    server.obeys_an_unfenced_order =
                        actor == Actor::Forgotten || actor.is_late() && records.is_newly_restored;
                }
                if actor.is_operator() {
                    unasked::order_accepted(records, &address, request.target.as_deref(), actor);
                } else if accepted_verb(entry) == Some(Verb::Deleted)
                    && let Some(tenancy) = &mut server.tenancy
                {
                    tenancy.lost_its_node = true;
                }
            }
            Event::Server { server: id, event } => {
                let address = || simulator.server_named(id)?.bmc.address;
                let Some(address) = self.addresses.entry(id.clone()).or_insert_with(address) else {
                    return;
                };
                let server = records.servers.entry(address.clone()).or_default();
                let is_anothers = server.obeys_another;
                if let Some(part) = part_changed_by(event) {
                    _ = if is_anothers {
                        server.unseen.insert(part)
                    } else {
                        server.unseen.remove(&part)
                    };
                }
                if !is_anothers {
                    unasked::server_acts(records, address, event);
                    as_asked::server_acts(records, address, event, world);
                } else if ends_a_tenancy(event) {
                    server.tenancy = None;
                }
                undone::server_acts(records, address, self.hosts_of_nodes.get(&node), event);
            }
            Event::Transition { from: State::Cleaning, to: State::Available } => {
                if let Some(server) = of_node().and_then(|it| records.servers.get_mut(&it)) {
                    server.is_used &= !std::mem::take(&mut server.is_being_erased);
                }
            }
            Event::Transition { from: State::Inspecting, to: State::Manageable } => {
                if let Some(server) = of_node().and_then(|it| records.servers.get_mut(&it)) {
                    match records.reported_by_another.remove(&node) {
                        true => server.unseen.insert(Part::Inventory),
                        // No host takes in what another client's inspection finds.
                        false => !server.obeys_another && server.unseen.remove(&Part::Inventory),
                    };
                }
            }
            Event::Node { event: NodeEvent::Deleted | NodeEvent::Lost } => {
                if let Some(host) = self.hosts_of_nodes.get(&node) {
                    let is_deleted = entry.event == Event::Node { event: NodeEvent::Deleted };
                    unasked::node_went(records, host, is_deleted && actor.is_operator());
                    if let Some(server) = records.server_of_mut(host) {
                        server.lost_its_node |= !is_deleted;
                    }
                }
            }
            _ => {}
        }
    }
}

fn ends_a_tenancy(event: &ServerEvent) -> bool {
    *event == ServerEvent::EraseStarted || part_changed_by(event) == Some(Part::Disk)
}

fn part_changed_by(event: &ServerEvent) -> Option<Part> {
    Some(match event {
        ServerEvent::PoweredOn { .. } | ServerEvent::PoweredOff => Part::Power,
        ServerEvent::WriteStarted { .. } | ServerEvent::RamdiskDeployed { .. } => Part::Disk,
        ServerEvent::RaidChanged => Part::Raid,
        ServerEvent::BiosChanged => Part::Bios,
        ServerEvent::FirmwareChanged => Part::Firmware,
        _ => return None,
    })
}
