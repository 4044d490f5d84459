//! The nodes that a world starts with.
//!
//! A node gets into its state as a client would bring it there, in no time, so that its record and
//! its server are just as they would then be.

use pyrite_api_spec::admin::{Config, NodeSpec, Profile, Rule, Settings, Then, Timing, When};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::routes::RESERVED_NODE_NAMES;
use pyrite_api_spec::{Microversion, ProvisionState as State, Verb};
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{Machine, Order, World, check_sizes, settings};
use crate::Error;
use crate::resource::{Id, Record, is_logical_name, parse_uuid};

const MOST_NODES: u64 = 1_000_000;
const IMAGE: &str = "http://images.test/os.qcow2";
/// They would name records that a lab cannot have, or are said otherwise.
const NOT_IN_FIELDS: [&str; 4] = ["name", "chassis_uuid", "parent_node", "maintenance"];

/// How a node gets into a state.
struct Way {
    from: State,
    verbs: &'static [Verb],
    /// The state in which the last operation fails.
    fails_in: Option<State>,
}

fn way_to(state: State) -> Option<Way> {
    use State::*;
    let (from, verbs, fails_in): (_, &[_], _) = match state {
        Enroll | Manageable | Available => (state, &[], None),
        Verifying => (Enroll, &[Verb::Manage], None),
        Inspecting | InspectWait => (Manageable, &[Verb::Inspect], None),
        InspectFailed => (Manageable, &[Verb::Inspect], Some(Inspecting)),
        Cleaning | CleanWait => (Manageable, &[Verb::Provide], None),
        CleanFailed => (Manageable, &[Verb::Provide], Some(Cleaning)),
        Adopting => (Manageable, &[Verb::Adopt], None),
        AdoptFailed => (Manageable, &[Verb::Adopt], Some(Adopting)),
        Deploying | DeployWait | Active => (Available, &[Verb::Active], None),
        DeployFailed => (Available, &[Verb::Active], Some(Deploying)),
        Deleting => (Available, &[Verb::Active, Verb::Deleted], None),
        Error => (Available, &[Verb::Active, Verb::Deleted], Some(Deleting)),
        Rescuing | RescueWait | Rescue => (Available, &[Verb::Active, Verb::Rescue], None),
        RescueFailed => (Available, &[Verb::Active, Verb::Rescue], Some(Rescuing)),
        Servicing | ServiceWait => (Available, &[Verb::Active, Verb::Service], None),
        ServiceFailed => (Available, &[Verb::Active, Verb::Service], Some(Servicing)),
        _ => return None,
    };
    Some(Way { from, verbs, fails_in })
}

fn driver_info(protocol: &str, address: Value, username: &str, password: &str) -> Value {
    let mut info = json!({
        format!("{protocol}_username"): username,
        format!("{protocol}_password"): password,
        "deploy_kernel": "http://images.test/agent.kernel",
        "deploy_ramdisk": "http://images.test/agent.initramfs",
    });
    json_patch::merge(&mut info, &address);
    info
}

/// The fields that lead to a declared server, as its address would choose them for a host.
fn access_to(machine: &Machine) -> Value {
    let address = machine.shown.bmc.address.as_deref().unwrap_or_default();
    let (host, system) = address.split_once('/').unwrap_or((address, ""));
    let declared = machine.declaration.as_ref().and_then(|spec| spec.bmc.address.as_deref());
    let scheme = declared.and_then(|it| it.split_once("://")).map_or("", |it| it.0).to_lowercase();
    let is_redfish = !system.is_empty() || !["", "ipmi", "libvirt"].contains(&&*scheme);
    let (protocol, address) = match host.rsplit_once(':').filter(|_| !is_redfish) {
        Some((host, port)) => ("ipmi", json!({"ipmi_address": host, "ipmi_port": port})),
        None => {
            let system = (!system.is_empty()).then(|| format!("/{system}"));
            let is_plain = scheme.rsplit('+').next() == Some("http");
            let url = format!("{}://{host}", if is_plain { "http" } else { "https" });
            ("redfish", json!({"redfish_address": url, "redfish_system_id": system}))
        }
    };
    let username = machine.shown.bmc.username.as_deref().unwrap_or("admin");
    let password = machine.password.as_deref().unwrap_or("password");
    let is_idrac = scheme.starts_with("idrac");
    let mut fields = json!({
        "driver": if is_idrac { "idrac" } else { protocol },
        "driver_info": driver_info(protocol, address, username, password),
    });
    match scheme.split('+').next().and_then(|it| it.split_once('-')).map(|it| it.1) {
        Some("virtualmedia") if is_idrac => {
            fields["boot_interface"] = "idrac-redfish-virtual-media".into()
        }
        Some("virtualmedia") => fields["boot_interface"] = "redfish-virtual-media".into(),
        Some("uefihttp") => fields["boot_interface"] = "redfish-https".into(),
        _ => return fields,
    }
    fields["driver_info"]["deploy_iso"] = "http://images.test/agent.iso".into();
    fields
}

pub(super) fn check_name(name: &str) -> Result<(), Error> {
    if !is_logical_name(name) || parse_uuid(name).is_some() || RESERVED_NODE_NAMES.contains(&name) {
        let problem = format!("{name:?} cannot name a node; use a to z, A to Z, digits and -._~");
        return Err(Error::field("name", problem));
    }
    Ok(())
}

fn check_spec(spec: &NodeSpec, way: &Way) -> Result<(), Error> {
    check_name(&spec.name)?;
    if let Some(key) = NOT_IN_FIELDS.into_iter().find(|key| spec.fields.contains_key(*key)) {
        return Err(Error::field("fields", format_args!("{key} cannot be given here")));
    }
    let mistakes = [
        (spec.server.is_some() && spec.count > Some(1), "server", "can have only one node"),
        (spec.ports.is_some() && spec.count > Some(1), "ports", "can be those of only one node"),
        (spec.server.is_some() && spec.hardware.is_some(), "hardware", "does not go with server"),
        (
            spec.protected && !matches!(spec.state, Some(State::Active | State::Rescue)),
            "protected",
            "needs the state active or rescue",
        ),
        (!spec.firmware.is_empty(), "firmware", "goes only with record; see hardware.firmware"),
        (spec.error.is_some() && way.fails_in.is_none(), "error", "goes only with a failed state"),
        (spec.inspected && way.from == State::Enroll, "inspected", "needs a later state"),
    ];
    let found = mistakes.into_iter().find(|(made, ..)| *made);
    found.map_or(Ok(()), |(_, field, problem)| Err(Error::field(field, problem)))
}

impl World {
    pub(super) fn populate(&mut self, config: &Config) -> Result<(), Error> {
        let declared = config.fleet.iter().map(|spec| u64::from(spec.count.unwrap_or(1)));
        if declared.sum::<u64>() + u64::from(config.nodes) > MOST_NODES {
            return Err(Error::field("nodes", format_args!("must be at most {MOST_NODES}")));
        }
        for number in 0..config.nodes {
            self.add_ready_node(number).map_err(|why| Error::field("nodes", why))?;
        }
        let hurried = Settings {
            timing: Timing::Instant,
            durations: settings::defaults(self.profile).durations,
            max_concurrent_clean: 0,
            max_concurrent_deploy: 0,
            // A node may run an image that has since gone.
            missing_images: Vec::new(),
            ..self.settings.clone()
        };
        let settings = std::mem::replace(&mut self.settings, hurried);
        for (index, spec) in config.fleet.iter().enumerate() {
            self.add_nodes(spec).map_err(|error| error.within(format_args!("fleet[{index}]")))?;
        }
        self.settings = settings;
        Ok(())
    }

    /// The driver and `driver_info` of a node whose server is generated.
    fn usual_access(&self, name: &str) -> (&'static str, Value) {
        if self.profile == Profile::Fake {
            return ("fake-hardware", json!({}));
        }
        let system = format!("/redfish/v1/Systems/{name}");
        let address = json!({"redfish_address": "https://bmc.test", "redfish_system_id": system});
        ("redfish", driver_info("redfish", address, "admin", "password"))
    }

    /// Adds `node-<number>`, ready to be deployed.
    fn add_ready_node(&mut self, number: u32) -> Result<(), Error> {
        let (name, mut record) = (format!("node-{number}"), Record::blank());
        let (driver, driver_info) = self.usual_access(&name);
        record.set(F::Name, name);
        record.set(F::Driver, driver);
        record.set(F::DriverInfo, driver_info);
        let [a, b, c, d] = number.to_be_bytes();
        let mac = format!("02:70:{a:02x}:{b:02x}:{c:02x}:{d:02x}");
        let ports = Some(vec![Map::from_iter([("address".to_owned(), mac.into())])]);
        self.place(record, State::Available, &NodeSpec { ports, ..NodeSpec::default() }).map(drop)
    }

    fn add_nodes(&mut self, spec: &NodeSpec) -> Result<(), Error> {
        if let Some(record) = &spec.record {
            return self.add_as_recorded(spec, record.value());
        }
        let state = spec.state.unwrap_or(State::Available);
        let reachable = State::VARIANTS.iter().filter(|&&state| way_to(state).is_some());
        let way = way_to(state).ok_or_else(|| Error::unknown("state", state, reachable))?;
        check_spec(spec, &way)?;
        let names = match spec.count {
            Some(count) => (0..count).map(|number| format!("{}-{number}", spec.name)).collect(),
            None => vec![spec.name.clone()],
        };
        let ids = names.iter().map(|name| self.enrol(name, spec, &way));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        if let Some((&last, earlier)) = way.verbs.split_last().filter(|_| !ids.is_empty()) {
            earlier.iter().try_for_each(|&verb| self.play(&ids, verb))?;
            self.play_to(&ids, last, spec, way.fails_in)?;
        }
        for id in ids {
            self.check_arrival(id, state)?;
            self.finish_placing(id, spec)?;
        }
        Ok(())
    }

    /// Adds a node in the state that its way starts from.
    fn enrol(&mut self, name: &str, spec: &NodeSpec, way: &Way) -> Result<Id, Error> {
        let record = self.described(name, spec, way)?;
        let first = if spec.inspected { State::Manageable } else { way.from };
        let id = self.place(record, first, spec)?;
        if spec.inspected {
            self.play(&[id], Verb::Inspect)?;
            self.check_arrival(id, State::Manageable)?;
            if way.from == State::Available {
                self.play(&[id], Verb::Provide)?;
            }
        }
        Ok(id)
    }

    fn described(&self, name: &str, spec: &NodeSpec, way: &Way) -> Result<Record<F>, Error> {
        let mut body = match &spec.server {
            Some(id) => {
                let found = self.servers.find(id).map_err(|error| Error::field("server", error))?;
                if let Some(other) = &self.servers[found].shown.node {
                    return Err(Error::field("server", format_args!("{id} has the node {other}")));
                }
                access_to(&self.servers[found])
            }
            None => {
                let (driver, driver_info) = self.usual_access(name);
                json!({"driver": driver, "driver_info": driver_info})
            }
        };
        body["name"] = name.into();
        let deploys = way.verbs.iter().any(|verb| matches!(verb, Verb::Active | Verb::Adopt));
        if let Some(image) = spec.image.as_deref().or(deploys.then_some(IMAGE)) {
            let checksum = format!("{image}.sha256sum");
            body["instance_info"] = json!({"image_source": image, "image_checksum": checksum});
        }
        if way.verbs.contains(&Verb::Rescue) && self.settings.agent_rescue {
            body["rescue_interface"] = "agent".into();
        }
        json_patch::merge(&mut body, &spec.fields.clone().into());
        let record = Record::described(&body, Microversion::NEWEST);
        let record = record.and_then(|record| check_sizes(&record).map(|()| record));
        record.map_err(|why| Error::field("fields", why.sentence))
    }

    fn play(&mut self, ids: &[Id], verb: Verb) -> Result<(), Error> {
        for &id in ids {
            let steps = match verb {
                Verb::Service => json!([{"interface": "deploy", "step": "burnin_cpu", "args": {}}]),
                _ => Value::Null,
            };
            let rescue_password = "password".to_owned();
            let order =
                Order { verb, steps, config_drive: None, disable_ramdisk: None, rescue_password };
            let outcome = self.order(id, order);
            self.settle();
            let cause = self.nodes[id].record.text(F::LastError).unwrap_or_default();
            let problem = |why: String| format!("{why} {cause}").trim_end().to_owned();
            outcome.map_err(|why| Error::field("state", problem(why.sentence)))?;
        }
        Ok(())
    }

    /// Plays the last verb under a rule that fails the nodes, or that holds them from then on.
    fn play_to(
        &mut self,
        ids: &[Id],
        verb: Verb,
        spec: &NodeSpec,
        fails_in: Option<State>,
    ) -> Result<(), Error> {
        let Some(state) = fails_in.or(spec.state.filter(|state| state.is_transient())) else {
            return self.play(ids, verb);
        };
        let node = Some(format!("{}{}", spec.name, if spec.count.is_some() { "-*" } else { "" }));
        let cause = || spec.error.clone().unwrap_or_else(|| "the lab says so".to_owned());
        let rule = self.add_rule(Rule {
            name: Some(format!("hold-{}", spec.name)),
            when: When { node, state: Some(state), ..When::default() },
            then: Then {
                pause: fails_in.is_none(),
                fail: fails_in.map(|_| cause()),
                ..Then::default()
            },
            times: Some(ids.len() as u64),
            probability: None,
        })?;
        self.play(ids, verb)?;
        if fails_in.is_some() {
            self.remove_rule(&rule.id.to_string())?;
            // No client has seen the rule, so the next one gets its ID.
            self.rules.last_id -= 1;
        }
        Ok(())
    }

    fn check_arrival(&self, id: Id, wanted: State) -> Result<(), Error> {
        let node = &self.nodes[id];
        if node.state() == wanted {
            return Ok(());
        }
        let (name, state) = (node.name().unwrap_or_default(), node.state());
        let cause = node.record.text(F::LastError).unwrap_or("its driver has no such state");
        Err(Error::field("state", format_args!("{name} ends in {state}, not {wanted}: {cause}")))
    }
}
