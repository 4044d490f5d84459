//! Giving a lab's node its server, its ports and its marks.

use jiff::Timestamp;
use pyrite_api_spec::admin::{Counters, NodeSpec, Power};
use pyrite_api_spec::fields::{NodeField as F, PortField, PortgroupField, uses};
use pyrite_api_spec::{Gather, Microversion, ProvisionState as State};
use serde_json::{Map, Value, json};

use super::hardware::refresh;
use super::node::power_state;
use super::{Findings, MOST_TRAITS, Reading, Stored, World, check_sizes, fleet};
use crate::Error;
use crate::resource::{Id, Record, check_shape, mac, parse_uuid};

impl World {
    /// Adds a node in a state of rest, with its server and its ports.
    pub(super) fn place(
        &mut self,
        mut record: Record<F>,
        state: State,
        spec: &NodeSpec,
    ) -> Result<Id, Error> {
        let name = record.text(F::Name).unwrap_or(record.uuid()).to_owned();
        record.set(F::ProvisionState, state.to_string());
        let added = self.add_node(record);
        let id = added.map_err(|why| Error::field("name", format!("{name}: {}", why.sentence)))?;
        let server = self.nodes[id].server;
        if let Some(hardware) = &spec.hardware {
            if hardware.id.is_some() || hardware.bmc.address.is_some() {
                return Err(Error::field(
                    "hardware",
                    "has no id or bmc.address; declare a server for those",
                ));
            }
            let hardware = self.hardware(*hardware.clone()).map_err(|it| it.within("hardware"))?;
            self.servers[server].declare(hardware);
        }
        self.add_ports(id, spec)?;
        if state != State::Enroll {
            let power = power_state(self.servers[server].shown.power);
            self.nodes[id].record.set(F::PowerState, power);
            self.read_settings(id);
            self.watch_power(id);
        }
        Ok(id)
    }

    fn add_ports(&mut self, id: Id, spec: &NodeSpec) -> Result<(), Error> {
        for (index, fields) in spec.portgroups.iter().enumerate() {
            let added = self.attach::<PortgroupField>(id, fields.clone(), PortgroupField::NodeUuid);
            added.map_err(|why| Error::field(&format!("portgroups[{index}]"), why))?;
        }
        for (index, fields) in spec.ports.iter().flatten().enumerate() {
            let added = self.attach::<PortField>(id, fields.clone(), PortField::NodeUuid);
            added.map_err(|why| Error::field(&format!("ports[{index}]"), why))?;
        }
        let nics =
            self.servers[self.nodes[id].server].shown.nics.iter().filter(|_| spec.ports.is_none());
        let macs: Vec<_> = nics.filter_map(|nic| mac(&nic.mac)).collect();
        // A VLAN has the address of its NIC, and the USB NICs of many BMCs have the same.
        for (index, mac) in macs.into_iter().enumerate() {
            if self.tables.ports.find(PortField::Address, &mac).is_none() || index == 0 {
                let added = self.add_plain_port(id, &mac, index == 0);
                added.map_err(|why| Error::field("server", why.sentence))?;
            }
        }
        Ok(())
    }

    fn attach<T: Stored>(
        &mut self,
        node: Id,
        mut fields: Map<String, Value>,
        owner: T,
    ) -> Result<(), String> {
        fields.insert(owner.to_string(), self.nodes[node].record.uuid().into());
        // A copy of another Ironic has fields that no client can set.
        let is_ironics =
            |name: &String| name.parse().is_ok_and(|it: T| !it.spec().allows(uses::CREATE));
        let (own, given): (Map<_, _>, Map<_, _>) =
            fields.into_iter().partition(|(name, _)| is_ironics(name));
        let given: Map<_, _> = given.into_iter().filter(|(_, value)| !value.is_null()).gather();
        let record = Record::<T>::described(&given.into(), Microversion::NEWEST)
            .map_err(|it| it.sentence)?;
        let id = T::insert(self, record).map_err(|it| it.sentence)?;
        let shown = Record::<T>::from_saved(own.clone()).map_err(|it| it.to_string())?;
        let fields = own.keys().filter_map(|name| name.parse::<T>().ok());
        T::table_mut(self)
            .update(id, |record| fields.for_each(|it| record[it] = shown[it].clone()));
        Ok(())
    }

    /// What goes on a node once it is in its state.
    pub(super) fn finish_placing(&mut self, id: Id, spec: &NodeSpec) -> Result<(), Error> {
        if spec.traits.len() > MOST_TRAITS {
            return Err(Error::field("traits", format!("can be at most {MOST_TRAITS}")));
        }
        for name in &spec.traits {
            check_shape("trait", "Trait", &json!(name))
                .map_err(|it| Error::field("traits", it.sentence))?;
        }
        let server = self.nodes[id].server;
        match spec.power {
            Some(Power::On) => self.power_on(server, self.own_boot_source(server)),
            Some(_) => self.power_off(server),
            None => {}
        }
        self.servers[server].shown.counters = Counters::default();
        let record = &mut self.nodes[id].record;
        if let Some(power) = spec.power.filter(|_| !record[F::PowerState].is_null()) {
            record.set(F::PowerState, power_state(power));
        }
        if let Some(reason) = &spec.maintenance {
            record.set(F::Maintenance, true);
            record.set(F::MaintenanceReason, reason.as_str());
        }
        if spec.protected {
            record.set(F::Protected, true);
        }
        if !spec.traits.is_empty() {
            record.set(F::Traits, spec.traits.clone());
        }
        self.reconsider(id);
        Ok(())
    }

    /// Adds a node as another Ironic has shown it. Work that was under way there does not go on.
    pub(super) fn add_as_recorded(&mut self, spec: &NodeSpec, fields: Value) -> Result<(), Error> {
        let others = [
            ("count", spec.count.is_some()),
            ("server", spec.server.is_some()),
            ("image", spec.image.is_some()),
            ("error", spec.error.is_some()),
            ("fields", !spec.fields.is_empty()),
        ];
        if let Some((key, _)) = others.into_iter().find(|(_, is_given)| *is_given) {
            return Err(Error::field(key, "does not go with record"));
        }
        let Value::Object(fields) = fields else {
            return Err(Error::field("record", "must be an object"));
        };
        let mut shown = Record::<F>::from_saved(fields).map_err(|it| it.within("record"))?;
        check_sizes(&shown).map_err(|it| Error::field("record", it.sentence))?;
        if !shown[F::Uuid].is_null() && parse_uuid(shown.uuid()).is_none() {
            return Err(Error::field("record.uuid", "is no UUID"));
        }
        if !spec.name.is_empty() {
            fleet::check_name(&spec.name)?;
            shown.set(F::Name, spec.name.as_str());
        }
        shown.clear(F::Reservation);
        let id = self.place(shown.clone(), spec.state.unwrap_or(State::Available), spec)?;
        let (now, node) = (self.now(), &mut self.nodes[id]);
        for field in [F::CreatedAt, F::PowerState]
            .into_iter()
            .filter(|it| *it == F::PowerState || !shown[*it].is_null())
        {
            node.record.set(field, shown[field].clone());
        }
        // It has what that Ironic had read, whatever its interfaces could read now.
        let machine = &self.servers[node.server];
        if spec.hardware.is_some() {
            refresh(&mut node.bios, &machine.shown.bios, now);
        }
        node.firmware =
            spec.firmware.iter().map(|it| as_read(it, now)).collect::<Result<_, _>>()?;
        if spec.inspected {
            let report = machine.inventory.as_ref().map(Findings::stored);
            let findings = report.unwrap_or_else(|| self.agent_findings(id));
            self.nodes[id].inventory = Some(findings.packed().map_err(Error::Invalid)?);
        }
        self.finish_placing(id, spec)
    }
}

fn as_read(shown: &Map<String, Value>, now: Timestamp) -> Result<(String, Box<Reading>), Error> {
    let text = |key: &str| shown.get(key).and_then(Value::as_str).map(str::to_owned);
    let name =
        text("component").ok_or_else(|| Error::field("firmware", "each needs a component"))?;
    let (first, value) = (text("initial_version"), text("current_version"));
    let given = Some(Box::new(shown.clone().into()));
    Ok((name, Box::new(Reading { first, value, created_at: now, updated_at: None, given })))
}
