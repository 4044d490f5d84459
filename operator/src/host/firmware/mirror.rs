//! The resources that show a server's BIOS settings and firmware, and say whether changes are due.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use pyrite_api_spec::Gather;
use pyrite_api_spec::wire::{BiosSetting, FirmwareComponent, Node};
use pyrite_provisioner::Call;
use pyrite_provisioner::ops::Activity;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::crd::{
    FirmwareComponentStatus, FirmwareSchemaSpec, FirmwareUpdate, HostFirmwareComponentsSpec,
    HostFirmwareComponentsStatus, HostFirmwareSettingsSpec, HostFirmwareSettingsStatus, HostState,
    NamespacedName,
};
use crate::host::draft::Draft;
use crate::host::errors;
use crate::host::firmware::bios;
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::objects::{self, Freshness, new_object, section, status_write};
use crate::host::observed::Fact;
use crate::host::step::{Flow, Halt, known};
use crate::object::conditions::{self, no, yes};
use crate::object::{Event, meta};
use crate::seam::{Key, Kind, Request};
use crate::validate;

pub const SETTINGS: Kind = Kind::FIRMWARE_SETTINGS;
pub const COMPONENTS: Kind = Kind::FIRMWARE_COMPONENTS;
/// A FirmwareSchema that more servers share is kept for good, since a fleet would not fit its list.
const MOST_SCHEMA_OWNERS: usize = 16;
const CHANGE_DETECTED: &str = "ChangeDetected";
const VALID: &str = "Valid";

/// When a resource was last found to agree with Ironic, whose copy changes only in the course of work.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Mirrored {
    node: Uuid,
    /// The node's last change of state. `None` if work has been under way since.
    as_of: Option<String>,
    /// Empty if there was no resource.
    version: String,
    generation: Option<i64>,
}

#[derive(Clone, Default)]
struct Mirrors(BTreeMap<Kind, Mirrored>);

impl Hint for Mirrors {
    const SCOPE: Scope = Scope::Host;
}

/// Whether the resource's present spec asks for a change, and can be met.
pub fn is_due(resource: &Value, conditions: &[Condition]) -> bool {
    let generation = meta::generation(resource);
    [CHANGE_DETECTED, VALID].into_iter().all(|name| {
        conditions::find(conditions, name)
            .is_some_and(|it| it.status == "True" && it.observed_generation == generation)
    })
}

fn is_component(name: &str) -> bool {
    matches!(name, "bios" | "bmc") || name.starts_with("nic:")
}

fn component_status(found: &FirmwareComponent) -> FirmwareComponentStatus {
    let time = found.updated_at.as_ref().and_then(|time| time.parse::<jiff::Timestamp>().ok());
    FirmwareComponentStatus {
        component: found.component.clone(),
        initial_version: found.initial_version.clone().unwrap_or_default(),
        current_version: found.current_version.clone().unwrap_or_default(),
        last_version_flashed: found.last_version_flashed.clone().unwrap_or_default(),
        updated_at: time
            .and_then(|time| jiff::Timestamp::from_second(time.as_second()).ok())
            .map(Time),
    }
}

/// Whether the resource asks for more than is `flashed`, and why that cannot be done. If it asks for
/// no more, `flashed` becomes its list: an update that is only taken off needs nothing done.
fn review_updates(resource: &Value, flashed: &mut Vec<FirmwareUpdate>) -> (bool, Vec<String>) {
    let updates = match section(resource, "spec") {
        Ok(HostFirmwareComponentsSpec { updates }) => updates,
        // Taken for an empty list, it would clear the record and have every image flashed again.
        Err(why) => return (true, vec![why]),
    };
    if updates.iter().all(|update| flashed.contains(update)) {
        *flashed = updates;
        return (false, Vec::new());
    }
    let unknown = updates.iter().enumerate().filter(|(_, update)| !is_component(&update.component));
    let objections = unknown
        .map(|(index, _)| {
            format!("spec.updates[{index}].component must be bios, bmc or start with nic:")
        })
        .chain(validate::firmware_components_faults(resource).iter().map(ToString::to_string))
        .collect();
    (true, objections)
}

/// Goes on once both resources exist, if they should, and agree with Ironic. False if Ironic does
/// not show the BIOS settings or the firmware just now.
pub fn sync(draft: &mut Draft, node: &Node, freshness: Freshness) -> Flow<bool> {
    if let Some(policy) = objects::resource(draft, Kind::UPDATE_POLICY, Freshness::Cached)? {
        objects::own(draft, Kind::UPDATE_POLICY, policy, &draft.seen.raw)?;
    }
    let is_shown =
        mirror(draft, SETTINGS, node, freshness)? & mirror(draft, COMPONENTS, node, freshness)?;
    if is_shown {
        objects::end_backoff(draft, &draft.seen.raw);
    }
    Ok(is_shown)
}

/// A verb can make Ironic read the BIOS and the firmware anew.
pub fn note_sent(memory: &mut Memory, call: &Call) {
    if call.verb().is_some() {
        memory.edit::<Mirrors>().0.values_mut().for_each(|mirrored| mirrored.as_of = None);
    }
}

/// Whether a resource's spec asks for anything, met or not.
pub fn asks_for_any(draft: &Draft, kind: Kind) -> Flow<bool> {
    let spec = objects::resource(draft, kind, Freshness::Cached)?
        .map_or(&Value::Null, |resource| &resource["spec"]);
    Ok(spec["updates"].as_array().is_some_and(|it| !it.is_empty())
        || spec["settings"].as_object().is_some_and(|it| !it.is_empty()))
}

fn mirror(draft: &mut Draft, kind: Kind, node: &Node, freshness: Freshness) -> Flow<bool> {
    let Mirrors(all) = draft.memory.get();
    let last = all.get(&kind).filter(|last| last.node == node.status.uuid);
    let resource = objects::resource(draft, kind, freshness)?;
    // Between the verbs of one operation, a fresh reading would be of use to nobody.
    let is_settled = Activity::of(&node.status).is_none()
        && (draft.is_stable() || draft.state() == HostState::Preparing);
    let now = Mirrored {
        node: node.status.uuid,
        as_of: is_settled.then(|| node.status.provision_updated_at.clone().unwrap_or_default()),
        version: resource.map_or("", meta::version).into(),
        generation: resource.and_then(meta::generation),
    };
    if last.is_some_and(|last| *last == now || !is_settled && last.version == now.version) {
        return Ok(true);
    }
    if last.is_some_and(|last| last.generation != now.generation) {
        errors::end_backoff(draft);
    }
    if let Some(resource) = resource {
        objects::own(draft, kind, resource, &draft.seen.raw)?;
    }
    if kind == SETTINGS && resource.is_none() {
        create_resource(draft, SETTINGS, json!({"settings": {}}))?;
    }
    let (facts, host) = (&draft.seen.facts, &*draft.seen.raw);
    if objects::is_backing_off(draft, host) {
        return Ok(false);
    }
    let shown = match kind {
        SETTINGS => known(facts.bios.as_ref(), || Fact::Bios(now.node))?
            .as_ref()
            .map(|found| mirror_settings(draft, found, resource)),
        _ => known(facts.firmware.as_ref(), || Fact::Firmware(now.node))?
            .as_ref()
            .map(|found| mirror_components(draft, found, resource)),
    };
    if shown.transpose()?.is_none() {
        objects::back_off(draft, host);
        return Ok(false);
    }
    objects::note_presence(draft, kind, resource.is_some());
    draft.memory.edit::<Mirrors>().0.insert(kind, now);
    Ok(true)
}

fn create_resource(draft: &Draft, kind: Kind, spec: Value) -> Flow<()> {
    objects::try_write(
        draft,
        Request::Create(kind, new_object(kind, &draft.key(), &draft.seen.raw, spec)),
    )
}

fn mirror_settings(draft: &mut Draft, found: &[BiosSetting], resource: Option<&Value>) -> Flow<()> {
    let Some(resource) = resource else { return Ok(()) };
    let old: HostFirmwareSettingsStatus = section(resource, "status").unwrap_or_default();
    let mut new = old.clone();
    let shown = found.iter().filter(|setting| !bios::is_secret(setting));
    new.settings = shown.map(|it| (it.name.clone(), it.value.clone().unwrap_or_default())).gather();

    let schema = Key::new(draft.key().namespace, bios::schema_name(found));
    let Key { namespace, name } = schema.clone();
    new.schema = Some(NamespacedName { name, namespace });
    // A status that was carried over from another cluster can name a schema that was not.
    let is_first_look = !draft.memory.get::<Mirrors>().0.contains_key(&SETTINGS);
    if new.schema != old.schema || is_first_look {
        share_schema(draft, &schema, resource, found)?;
    }

    let (differs, objections) = match section::<HostFirmwareSettingsSpec>(resource, "spec") {
        Ok(HostFirmwareSettingsSpec { settings: desired }) => {
            let differs = desired
                .iter()
                .any(|(name, desired)| !bios::is_met(desired, new.settings.get(name)));
            let objections = desired.iter().filter(|_| differs).filter_map(|(name, desired)| {
                Some(format!("spec.settings.{name} {}", bios::objection(found, name, desired)?))
            });
            (differs, objections.collect())
        }
        Err(why) => (true, vec![why]),
    };
    let event = judge(
        draft,
        resource,
        &mut new.conditions,
        differs,
        &objections,
        ["Success", "ConfigurationError"],
    );
    if new == old {
        return Ok(());
    }
    new.last_updated = Some(draft.time());
    write_status(draft, status_write(SETTINGS, resource, &old, &new), event)
}

/// One FirmwareSchema serves all servers with the same registry, and goes with the last.
fn share_schema(draft: &Draft, key: &Key, resource: &Value, found: &[BiosSetting]) -> Flow<()> {
    let kind = Kind::FIRMWARE_SCHEMA;
    if let Some(schema) = objects::live_object(draft, kind, &key.name)? {
        return match schema["metadata"]["ownerReferences"].as_array().map_or(0, Vec::len) {
            0 => Ok(()),
            MOST_SCHEMA_OWNERS.. if !meta::is_owned_by(schema, resource) => {
                let mut ownerless = schema.clone();
                ownerless["metadata"]["ownerReferences"] = json!([]);
                objects::try_write(draft, Request::Update(kind, ownerless))
            }
            _ => objects::own(draft, kind, schema, resource),
        };
    }
    let vendor =
        draft.status.hardware.as_ref().map(|it| it.system_vendor.clone()).unwrap_or_default();
    let spec = FirmwareSchemaSpec {
        hardware_vendor: vendor.manufacturer,
        hardware_model: vendor.product_name,
        schema: bios::schema(found),
    };
    objects::try_write(draft, Request::Create(kind, new_object(kind, key, resource, json!(spec))))
}

fn mirror_components(
    draft: &mut Draft,
    found: &[FirmwareComponent],
    resource: Option<&Value>,
) -> Flow<()> {
    let components: Vec<_> =
        found.iter().filter(|it| is_component(&it.component)).map(component_status).collect();
    let resource = match resource {
        None if components.is_empty() => return Ok(()),
        None => return create_resource(draft, COMPONENTS, json!({"updates": []})),
        Some(resource) => resource,
    };
    let old: HostFirmwareComponentsStatus = section(resource, "status").unwrap_or_default();
    let mut new = HostFirmwareComponentsStatus { components, ..old.clone() };
    let (differs, objections) = review_updates(resource, &mut new.updates);
    let event = judge(
        draft,
        resource,
        &mut new.conditions,
        differs,
        &objections,
        ["OK", "InvalidComponent"],
    );
    if new == old {
        return Ok(());
    }
    new.last_updated = Some(draft.time());
    write_status(draft, status_write(COMPONENTS, resource, &old, &new), event)
}

fn write_status(draft: &Draft, request: Request, event: Option<Event>) -> Flow<()> {
    objects::try_write(draft, request.clone()).map_err(|_| Halt::Write(request.into(), event))
}

/// Sets the two conditions, and gives the event for a new objection.
fn judge(
    draft: &Draft,
    resource: &Value,
    stored: &mut Vec<Condition>,
    differs: bool,
    objections: &[String],
    [good, bad]: [&'static str; 2],
) -> Option<Event> {
    let (generation, now) = (meta::generation(resource), draft.time());
    let message = draft.redact(&objections.join("; "));
    let is_new = conditions::find(stored, VALID).is_none_or(|old| old.message != message);
    let event = (is_new && !message.is_empty())
        .then(|| Event::warning("ValidationFailed", &message).about(resource));
    let changed = if differs { yes(good) } else { no(good) };
    let valid = if message.is_empty() { yes(good) } else { no(bad) };
    conditions::set(stored, (CHANGE_DETECTED, changed, String::new()), generation, &now);
    conditions::set(stored, (VALID, valid, message), generation, &now);
    event
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::observed::{Lookup, Observed};
    use crate::seam::Object;

    #[test]
    fn only_a_readable_spec_takes_an_image_off_the_record() {
        let image = FirmwareUpdate { component: "bmc".into(), url: "http://images.test/a".into() };
        let mut flashed = vec![image.clone()];
        let verdict = review_updates(&json!({"spec": {"updates": 7}}), &mut flashed);
        assert_eq!(verdict, (true, vec!["spec.updates is unreadable".to_owned()]));
        assert_eq!(flashed, [image]);

        let verdict = review_updates(&json!({"spec": {"updates": []}}), &mut flashed);
        assert_eq!((verdict, flashed), ((false, Vec::new()), Vec::new()));
    }

    /// How many owners are written when the resource with this UID meets a schema of `0..owners`.
    fn owners_written(owners: usize, resource: &str) -> Option<usize> {
        let owners: Vec<_> = (0..owners).map(|uid| json!({"uid": uid.to_string()})).collect();
        let schema = json!({"metadata": {"name": "schema", "ownerReferences": owners}});
        let mut seen = Observed::of(json!({"metadata": {}, "spec": {}}));
        let lookup = Lookup::live(Some(Object::new(schema)));
        seen.facts.objects.insert((Kind::FIRMWARE_SCHEMA, "schema".into()), lookup);
        let draft = Draft::new(&seen, seen.host.as_ref().unwrap());
        let resource = json!({"metadata": {"uid": resource}});
        match share_schema(&draft, &Key::new("lab", "schema"), &resource, &[]) {
            Ok(()) => None,
            Err(Halt::Write(request, _)) => {
                let Request::Update(_, schema) = *request else { panic!("it is no update") };
                Some(schema["metadata"]["ownerReferences"].as_array().unwrap().len())
            }
            Err(_) => panic!("the schema is neither updated nor left alone"),
        }
    }

    #[test]
    fn a_schema_that_outgrows_its_list_of_owners_is_kept_for_good() {
        assert_eq!(owners_written(15, "new"), Some(16));
        assert_eq!(owners_written(16, "0"), None);
        assert_eq!(owners_written(16, "new"), Some(0));
        assert_eq!(owners_written(0, "new"), None);
    }
}
