//! Turning what another Ironic has shown into a lab, less its secrets.

use std::collections::BTreeMap;

use pyrite_api_spec::admin::{Health, Profile};
use pyrite_api_spec::fields::{Field, Kind, NodeField, PortField, PortgroupField};
use pyrite_api_spec::{Microversion, ProvisionState as State};
use pyrite_simulator::process::{nearest_driver, redact};
use serde_json::{Value, json};

use super::Fields;
use crate::printable_json;

/// One node, as read.
pub struct Original {
    pub node: Fields,
    pub inventory: Option<Value>,
    pub bios: Vec<Fields>,
    pub firmware: Vec<Fields>,
    pub ports: Vec<Fields>,
    pub portgroups: Vec<Fields>,
}

pub struct Lab {
    version: Microversion,
    profile: Profile,
    conductors: Vec<Value>,
    agent_rescue: bool,
    /// By the text of a registry without its values.
    models: BTreeMap<String, Model>,
    /// As text, which takes a tenth of the room.
    fleet: String,
    /// Where the copy differs, and how often.
    differences: BTreeMap<String, usize>,
}

struct Model {
    number: usize,
    registry: Vec<Fields>,
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || *value == json!({}) || *value == json!([])
}

/// JSON is YAML too, and keeps a long inventory to one line.
fn line(key: &str, value: &Value) -> String {
    format!("{key}: {}\n", printable_json(&value.to_string()))
}

fn without_secrets(fields: Fields) -> Fields {
    match redact(&fields.into()) {
        Value::Object(fields) => fields,
        _ => Fields::new(),
    }
}

fn without_times(mut reading: Fields) -> Fields {
    reading.retain(|key, _| !["links", "created_at", "updated_at"].contains(&&**key));
    reading
}

/// A choice or a number is no secret, though it be named `PasswordStatus`.
fn setting_without_secret(setting: Fields) -> Fields {
    let mut setting = without_times(setting);
    let has_value = setting.get("value").is_some_and(|it| !it.is_null() && it != "");
    match setting.get("attribute_type").and_then(Value::as_str) {
        Some("Password") if has_value => {
            setting.insert("value".into(), "******".into());
            setting
        }
        None | Some("String") if has_value => without_secrets(setting),
        _ => setting,
    }
}

impl Lab {
    pub fn new(version: Microversion, drivers: &[Fields], conductors: &[Fields]) -> Self {
        let is_fake =
            drivers.iter().all(|it| it.get("name").is_some_and(|it| it == "fake-hardware"));
        // On SQLite, Ironic shows a conductor that works as not alive. Its drivers know better.
        let hosts = drivers.iter().filter_map(|it| it.get("hosts")?.as_array()).flatten();
        let serving: Vec<_> = hosts.collect();
        let conductor = |it: &Fields| {
            let [hostname, group] = ["hostname", "conductor_group"].map(|key| it.get(key));
            let alive = hostname.is_some_and(|it| serving.contains(&it));
            json!({"hostname": hostname, "conductor_group": group, "alive": alive})
        };
        Self {
            version,
            profile: if is_fake { Profile::Fake } else { Profile::Metal3 },
            conductors: conductors.iter().map(conductor).collect(),
            agent_rescue: false,
            models: BTreeMap::new(),
            fleet: String::new(),
            differences: BTreeMap::new(),
        }
    }

    fn note(&mut self, difference: String) {
        *self.differences.entry(difference).or_default() += 1;
    }

    /// The fields that the simulator can hold.
    fn kept<F: Field>(&mut self, mut fields: Fields) -> Fields {
        fields.retain(|name, value| match name.parse::<F>() {
            _ if is_empty(value) || name == "links" => false,
            Ok(field) if !["chassis_uuid", "allocation_uuid"].contains(&&**name) => {
                field.spec().kind != Kind::Links
            }
            _ => {
                self.note(format!("{name} of a {} is left out", F::HABITS.noun.to_lowercase()));
                false
            }
        });
        without_secrets(fields)
    }

    pub fn add(&mut self, original: Original) {
        let mut record = self.kept::<NodeField>(original.node);
        for (field, own, nearest) in nearest_driver(self.profile, &mut record) {
            self.note(format!("{field} {own} is {nearest} in the copy"));
        }
        self.agent_rescue |= record.get("rescue_interface").is_some_and(|it| it == "agent");
        let [name, state] =
            ["name", "provision_state"].map(|key| record.remove(key).unwrap_or_default());
        let record = Value::from(record);
        let known = state.as_str().and_then(|it| it.parse::<State>().ok());
        if known.is_some_and(State::is_transient) {
            self.note(format!("work in the state {state} does not go on in the copy"));
        }
        let mut hardware = self.bios(original.bios);
        hardware.extend(server_of(&record, known, &original.firmware));
        hardware.extend(original.inventory.as_ref().map(|it| ("inventory".into(), redact(it))));
        let ports = original.ports.into_iter().map(|it| self.kept::<PortField>(it)).collect();
        let groups = original.portgroups.into_iter().map(|it| self.kept::<PortgroupField>(it));
        let portgroups = groups.collect();
        let entry = [
            ("name", name),
            ("state", state),
            (
                "power",
                json!(record["power_state"].as_str().and_then(|it| it.strip_prefix("power "))),
            ),
            ("inspected", original.inventory.is_some().into()),
            ("record", record),
            ("hardware", hardware.into()),
            ("firmware", original.firmware.into_iter().map(without_times).collect()),
            ("portgroups", portgroups),
        ];
        let given = entry.iter().filter(|(_, value)| !is_empty(value));
        // Left out, `ports` would give each NIC one.
        let lines = given.map(|(key, value)| line(key, value)).chain([line("ports", &ports)]);
        self.fleet += &format!("  - {}", lines.collect::<Vec<_>>().join("    "));
    }

    /// Servers with one registry share a model, and each keeps the values in which it differs.
    fn bios(&mut self, settings: Vec<Fields>) -> Fields {
        let settings: Vec<_> = settings.into_iter().map(setting_without_secret).collect();
        if settings.is_empty() {
            return Fields::from_iter([("bios".into(), json!({}))]);
        }
        let mut bare = settings.clone();
        bare.iter_mut().for_each(|it| drop(it.remove("value")));
        let number = self.models.len() + 1;
        let model = self.models.entry(json!(bare).to_string());
        let model = model.or_insert_with(|| Model { number, registry: settings.clone() });
        let differing = settings.iter().zip(&model.registry).filter(|(own, usual)| own != usual);
        let values: Fields = differing
            .filter_map(|(own, _)| {
                Some((own.get("name")?.as_str()?.into(), own.get("value")?.clone()))
            })
            .collect();
        let model = format!("bios-{}", model.number);
        Fields::from_iter([("model".into(), model.into()), ("bios".into(), values.into())])
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.differences.iter().map(|(difference, count)| format!("{difference} ({count})"))
    }

    pub fn text(&self) -> String {
        let mut text = String::from("# A copy of an Ironic, for `pyrite sim --config`.\n");
        text += &line("profile", &json!(self.profile));
        text += &line("max_version", &json!(self.version));
        if self.agent_rescue {
            text += &line("agent_rescue", &json!(true));
        }
        text += &line("conductors", &json!(self.conductors));
        let mut models: Vec<_> = self.models.values().collect();
        models.sort_by_key(|it| it.number);
        text += "models:\n";
        for Model { number, registry } in models {
            text += &line(&format!("  bios-{number}"), &json!({"bios_registry": registry}));
        }
        text + "fleet:\n" + &self.fleet
    }
}

/// What the node's record tells of the machine behind it.
fn server_of(node: &Value, state: Option<State>, firmware: &[Fields]) -> Fields {
    use State::*;
    let is_deployed = matches!(
        state,
        Some(Active | Rescue | Rescuing | RescueWait | RescueFailed)
            | Some(Servicing | ServiceWait | ServiceFailed)
    );
    let version = |it: &Fields| {
        let current = it.get("current_version").filter(|it| it.is_string())?;
        Some((it.get("component")?.as_str()?.to_owned(), current.clone()))
    };
    let health = node["health"].as_str().and_then(|it| it.parse::<Health>().ok());
    let known = [
        ("image", json!(node["instance_info"]["image_source"].as_str().filter(|_| is_deployed))),
        ("firmware", firmware.iter().filter_map(version).collect::<Fields>().into()),
        ("raid", node["raid_config"]["logical_disks"].clone()),
        ("secure_boot", node["secure_boot"].clone()),
        ("health", json!(health)),
    ];
    known.into_iter().filter(|(_, it)| !is_empty(it)).map(|(key, it)| (key.into(), it)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conductor_is_alive_if_it_serves_a_driver() {
        let list = |items| serde_json::from_value::<Vec<Fields>>(items).unwrap();
        let shown =
            ["a", "b"].map(|it| json!({"hostname": it, "conductor_group": "", "alive": false}));
        let drivers = list(json!([{"name": "redfish", "hosts": ["a"]}]));
        let lab = Lab::new(Microversion::NEWEST, &drivers, &list(json!(shown)));
        assert_eq!([&lab.conductors[0]["alive"], &lab.conductors[1]["alive"]], [true, false]);
    }
}
