//! Adding, changing and removing nodes, and what goes with them.

use http::StatusCode;
use pyrite_api_spec::admin::{Event, NodeEvent};
use pyrite_api_spec::fields::{
    AllocationField, ConnectorField, HistoryField, NodeField as F, PortField, PortgroupField,
    TargetField,
};

use super::journal::Shelf;
use super::node::Node;
use super::tables::Tables;
use super::{Stored, World, drivers};
use crate::refusal::Refusable;
use crate::resource::{Id, Record, parse_uuid};

impl World {
    pub(super) fn add_node(&mut self, mut record: Record<F>) -> Refusable<Id> {
        drivers::settle_interfaces(self.profile, &self.settings, &mut record)?;
        self.stamp(&mut record)?;
        self.assign_conductor(&mut record);
        let uuid = parse_uuid(record.uuid()).unwrap_or_default();
        let server = self.servers.behind(self.seed, &record, None);
        let (node, bay) = (Node::new(record, uuid, server), self.servers.bay(server));
        bay.nodes += 1;
        bay.claim(node.subject());
        let event = Event::Node { event: NodeEvent::Created };
        self.journal.push(Shelf::Changes, self.now(), node.subject(), event);
        Ok(self.nodes.insert(node))
    }

    pub(super) fn update_node(&mut self, id: Id, mut record: Record<F>) -> Refusable {
        self.assign_conductor(&mut record);
        let old = &self.nodes[id].record;
        let moved = [F::Name, F::Driver, F::DriverInfo].iter().any(|&f| old[f] != record[f]);
        let given_up = old.text(F::Name).filter(|&it| record[F::Name] != it).map(str::to_owned);
        self.overwrite(id, record)?;
        self.retire_name(id, given_up);
        if moved {
            self.rebind(id);
        }
        self.reconsider(id);
        Ok(())
    }

    /// Takes the node's lock for a change that needs no time. Ironic's lock counts as an update.
    pub fn lock_briefly(&mut self, id: Id) -> Refusable {
        self.require_conductor(&self.nodes[id].record, StatusCode::NOT_FOUND)?;
        self.lock_on_any_conductor(id)
    }

    pub fn lock_on_any_conductor(&mut self, id: Id) -> Refusable {
        self.nodes[id].check_unlocked()?;
        let now = self.now();
        self.nodes[id].record.touch(now);
        Ok(())
    }

    /// Removes a node and all that belongs to it. Its server carries on with what it is doing.
    pub(super) fn remove_node(&mut self, id: Id, event: NodeEvent) {
        self.abandon_work(id);
        self.agenda.forget(id);
        self.note(id, Event::Node { event });
        self.retire_name(id, self.nodes[id].name().map(str::to_owned));
        let Some(node) = self.nodes.remove(id) else { return };
        self.leave_server(node.uuid, node.server);
        let (tables, uuid) = (&mut self.tables, node.record.uuid());
        tables.ports.remove_all_with(PortField::NodeUuid, uuid);
        tables.portgroups.remove_all_with(PortgroupField::NodeUuid, uuid);
        tables.connectors.remove_all_with(ConnectorField::NodeUuid, uuid);
        tables.targets.remove_all_with(TargetField::NodeUuid, uuid);
        tables.allocations.remove_all_with(AllocationField::NodeUuid, uuid);
        tables.history.remove_all_with(HistoryField::NodeUuid, uuid);
    }

    pub(super) fn lose_database(&mut self) {
        self.nodes.ids().into_iter().for_each(|id| self.remove_node(id, NodeEvent::Lost));
        self.tables.allocations.ids().into_iter().for_each(|id| self.remove_allocation(id));
        // Conductors register again.
        let conductors = std::mem::take(&mut self.tables.conductors);
        self.tables = Tables { conductors, ..Tables::default() };
    }

    pub fn ports_of(&self, node: Id) -> &[Id] {
        self.tables.ports.all_with(PortField::NodeUuid, self.nodes[node].record.uuid())
    }

    /// Makes a change to the ports of the nodes with these UUIDs, and to their servers' NICs.
    pub(super) fn rewire<T>(&mut self, nodes: &[String], change: impl FnOnce(&mut Self) -> T) -> T {
        let outcome = change(self);
        for uuid in nodes {
            self.nodes.find(F::Uuid, uuid).into_iter().for_each(|node| self.copy_macs(node));
        }
        outcome
    }

    /// Gives a node a port with nothing but an address.
    pub(super) fn add_plain_port(&mut self, node: Id, mac: &str, pxe: bool) -> Refusable<Id> {
        let mut record = Record::blank();
        record.set(PortField::Address, mac);
        record.set(PortField::PxeEnabled, pxe);
        record.set(PortField::NodeUuid, self.nodes[node].record.uuid());
        Stored::insert(self, record)
    }
}
