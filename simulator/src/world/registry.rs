//! Adding, changing and removing nodes and ports.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{Event, NodeEvent, Power, Profile};
use pyrite_api_spec::fields::{Field, NodeField as F, PortField};
use serde_json::json;
use uuid::Uuid;

use super::agenda::{Job, Lane, Owner};
use super::node::{CONDUCTOR, Node, Port, power_state};
use super::{World, drivers};
use crate::refusal::Refusable;
use crate::resource::{Id, Record, Resource, Table, timestamp};

impl World {
    /// Gives a new record its time of creation and, unless it has one, its UUID.
    fn stamp<R: Resource>(
        &mut self,
        table: impl Fn(&Self) -> &Table<R>,
        record: &mut Record<R::Field>,
    ) -> Refusable<Uuid> {
        table(self).check_unique(record, None)?;
        let mut uuid = record.parsed(R::Field::UUID);
        // A client may already have chosen the UUID that the seed comes up with.
        while uuid.is_none() {
            uuid = Some(self.uuids.uuid()).filter(|&uuid| table(self).find_uuid(uuid).is_none());
        }
        let uuid = uuid.unwrap_or_default();
        record.set(R::Field::UUID, uuid.to_string());
        record.set(R::Field::CREATED_AT, timestamp(self.now()));
        Ok(uuid)
    }

    pub fn add_node(&mut self, mut record: Record<F>, state: ProvisionState) -> Refusable<Id> {
        drivers::settle_interfaces(self.profile, &mut record)?;
        let uuid = self.stamp(|world| &world.nodes, &mut record)?;
        record.set(F::ProvisionState, state.to_string());
        record.set(F::Conductor, CONDUCTOR);
        let server = self.server_for(&record, None);
        let id = self.nodes.insert(Node::new(record, uuid, server));
        self.claim_server(id);
        self.note(id, Event::Node { event: NodeEvent::Created });
        Ok(id)
    }

    pub fn update_node(&mut self, id: Id, mut record: Record<F>) -> Refusable {
        self.nodes.check_unique(&record, Some(id))?;
        let old = &self.nodes[id].record;
        if record == *old {
            return Ok(());
        }
        let moved = [F::Name, F::Driver, F::DriverInfo].iter().any(|&f| old[f] != record[f]);
        record.touch(self.now());
        self.nodes.update(id, |stored| *stored = record);
        if moved {
            self.rebind(id);
        }
        self.reconsider(id);
        Ok(())
    }

    /// Removes a node and its ports. Its server carries on with what it is doing.
    pub fn remove_node(&mut self, id: Id, event: NodeEvent) {
        self.abandon_work(id);
        self.agenda.cancel(Owner::Work(Job { node: id, lane: Lane::Power }));
        self.agenda.cancel(Owner::PowerSync(id));
        self.note(id, Event::Node { event });
        for port in self.nodes.remove(id).into_iter().flat_map(|node| node.ports) {
            self.ports.remove(port);
        }
    }

    pub fn add_port(&mut self, node: Id, mut record: Record<PortField>) -> Refusable<Id> {
        self.stamp(|world| &world.ports, &mut record)?;
        let id = self.ports.insert(Port { record, node });
        self.nodes[node].ports.insert(id);
        self.copy_macs(node);
        Ok(id)
    }

    /// Gives a node a port with nothing but an address.
    pub(super) fn add_plain_port(&mut self, node: Id, mac: &str, pxe: bool) -> Refusable<Id> {
        let mut record = Record::blank();
        record.set(PortField::Address, mac);
        record.set(PortField::PxeEnabled, pxe);
        record.set(PortField::NodeUuid, self.nodes[node].record.uuid());
        self.add_port(node, record)
    }

    pub fn update_port(&mut self, id: Id, node: Id, mut record: Record<PortField>) -> Refusable {
        self.ports.check_unique(&record, Some(id))?;
        if record != self.ports[id].record {
            record.touch(self.now());
            self.ports.update(id, |stored| *stored = record);
            let old = std::mem::replace(&mut self.ports[id].node, node);
            self.nodes[old].ports.remove(&id);
            self.nodes[node].ports.insert(id);
            self.copy_macs(old);
            self.copy_macs(node);
        }
        Ok(())
    }

    pub fn remove_port(&mut self, id: Id) {
        if let Some(port) = self.ports.remove(id) {
            self.nodes[port.node].ports.remove(&id);
            self.copy_macs(port.node);
        }
    }

    /// Adds `node-<number>`, ready to be deployed.
    pub(super) fn add_ready_node(&mut self, number: u32) -> Refusable {
        let name = format!("node-{number}");
        let mut record = Record::blank();
        if self.profile == Profile::Fake {
            record.set(F::Driver, "fake-hardware");
        } else {
            let driver_info = json!({
                "redfish_address": "https://bmc.test",
                "redfish_system_id": format!("/redfish/v1/Systems/{name}"),
                "redfish_username": "admin",
                "redfish_password": "password",
                "deploy_kernel": "http://images.test/agent.kernel",
                "deploy_ramdisk": "http://images.test/agent.initramfs",
            });
            record.set(F::Driver, "redfish");
            record.set(F::DriverInfo, driver_info);
        }
        record.set(F::Name, name);
        record.set(F::PowerState, power_state(Power::Off));
        let id = self.add_node(record, ProvisionState::Available)?;
        let machine = &self.servers[self.nodes[id].server];
        let [a, b, c, d] = number.to_be_bytes();
        let mac = match machine.shown.nics.first() {
            Some(declared) if !machine.follows_ports => declared.mac.clone(),
            _ => format!("02:70:{a:02x}:{b:02x}:{c:02x}:{d:02x}"),
        };
        self.add_plain_port(id, &mac, true)?;
        self.read_settings(id);
        self.watch_power(id);
        Ok(())
    }
}
