//! Keeping a number of Machines.
//!
//! New Machines are numbered on from the highest number that the watch has shown. So a reconcile
//! that has yet to see one asks for the same name again, and is refused. A Machine is deleted only
//! once the watch has shown the set's note on it, and with that every earlier edit of any Machine.

use std::cmp::Reverse;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::census::Census;
use super::template::Template;
use super::{
    Action, DEPLOYMENT_LABEL, DISABLE_CREATE, DRAINING, MACHINE_FINALIZER, SET_LABEL, child_of,
    is_on, machines, pools_above,
};
use crate::cache::Cache;
use crate::controllers::status::Status;
use crate::controllers::{Controller, Flow, View, rest, soon, write, write_and_tell};
use crate::crd::ConditionType::Ready;
use crate::crd::{MachineSet, SetReason as Reason};
use crate::object::member::LEAVING;
use crate::object::stored::Stored;
use crate::object::{Event, links, meta};
use crate::seam::{Key, Kind, Request};
use crate::{Settings, validate};

pub const CONTROLLER: Controller = Controller {
    name: "machineset",
    kind: Kind::MACHINE_SET,
    is_enabled: |settings| settings.machines,
    watches: &[Kind::MACHINE_SET, Kind::MACHINE],
    woken_by,
    decide,
};

/// How many Machines one reconcile writes to.
const BATCH: usize = 50;

fn woken_by(_: &Cache, _: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    match kind {
        Kind::MACHINE => pools_above(object, Kind::MACHINE_SET, "-"),
        _ => vec![Key::of(object)],
    }
}

/// Whether the set has taken in its spec and annotation, and the cache shows all that it did before.
pub fn is_settled(set: &Stored<MachineSet>) -> bool {
    set.status().observed_generation == meta::generation(set)
        && set.status().creation_disabled == is_on(set, DISABLE_CREATE)
}

fn decide(view: &View, key: &Key) -> Flow {
    let set = view.stored::<MachineSet>(key).filter(|set| !meta::is_terminating(set));
    let Some(set) = &set else { return rest() };
    let wanted = validate::set_desired(set);
    let census = Census::of(view.cache.pools.members(meta::uid(set)));
    if let Ok(wanted) = wanted
        && census.alive > wanted
    {
        return shrink(view, set, census.alive - wanted);
    }

    let serial = last_serial(view, set);
    if !is_settled(set) && view.read(Kind::MACHINE, &member_key(key, serial + 1))?.is_some() {
        return soon();
    }
    require_reused_names_cached(view, set, serial)?;
    // While many Machines change, a reconcile that stored each new count would never get further.
    if !view.has_written(Kind::MACHINE_SET, key) {
        report(view, set, &wanted, census, serial)?;
    }
    let may_create =
        is_settled(set) && set.status().last_serial == Some(serial) && !is_on(set, DISABLE_CREATE);
    match wanted {
        Ok(wanted) if may_create && census.present < wanted => {
            grow(view, set, serial, wanted - census.present)
        }
        _ => rest(),
    }
}

fn member_key(set: &Key, serial: u64) -> Key {
    Key::new(&set.namespace, format!("{}-{serial}", set.name))
}

/// Until `lastSerial` passes it, the name of a Machine that came and went can be used again. Goes on
/// once the cache shows the present bearer of each such name, or that Machine would not be counted.
fn require_reused_names_cached(view: &View, set: &Stored<MachineSet>, last: u64) -> Flow<()> {
    for serial in (stored_serial(set).saturating_add(1)..=last).take(BATCH) {
        let name = member_key(&set.key(), serial);
        let cached = view.cache.get(Kind::MACHINE, &name).map(|it| meta::uid(it));
        if view.read(Kind::MACHINE, &name)?.is_some_and(|live| Some(meta::uid(live)) != cached) {
            return soon();
        }
    }
    Ok(())
}

fn stored_serial(set: &Stored<MachineSet>) -> u64 {
    set.status().last_serial.unwrap_or(0)
}

/// Names that others' Machines have are passed over.
fn last_serial(view: &View, set: &Stored<MachineSet>) -> u64 {
    let members = view.cache.pools.members(meta::uid(set));
    let stored = stored_serial(set);
    let mut last = members.map(|(_, member)| member.serial.into()).fold(stored, u64::max);
    while view.cache.get(Kind::MACHINE, &member_key(&set.key(), last + 1)).is_some() {
        last += 1;
    }
    last
}

fn grow(view: &View, set: &Stored<MachineSet>, last: u64, missing: usize) -> Flow {
    let key = set.key();
    view.read(Kind::MACHINE_SET, &key)?;
    let names = (last + 1..).take(missing.min(BATCH)).map(|serial| member_key(&key, serial));
    for name in names {
        match view.get(Kind::MACHINE, &name) {
            Some(machine) if meta::is_owned_by(machine, set) => {}
            Some(_) => break,
            None => {
                let event = Action::MachineCreated.event(format!("Created {}", name.name));
                let create = Request::Create(Kind::MACHINE, new_machine(set, &name.name));
                return write_and_tell(create, event.request(set, view.now));
            }
        }
    }
    soon()
}

fn new_machine(set: &Stored<MachineSet>, name: &str) -> Value {
    let template = Template::of(set);
    let ObjectMeta { labels, annotations, .. } = template.metadata();
    let mut labels = labels.unwrap_or_default();
    if let Some(deployment) = links::label(set, DEPLOYMENT_LABEL) {
        labels.insert(DEPLOYMENT_LABEL.into(), deployment.into());
    }
    labels.insert(SET_LABEL.into(), set.key().name);
    let metadata = ObjectMeta {
        name: Some(name.into()),
        labels: Some(labels),
        annotations,
        finalizers: Some(vec![MACHINE_FINALIZER.into()]),
        ..ObjectMeta::default()
    };
    child_of(set, Kind::MACHINE, metadata, template.spec())
}

fn shrink(view: &View, set: &Stored<MachineSet>, surplus: usize) -> Flow {
    view.read(Kind::MACHINE_SET, &set.key())?;
    let (generation, is_draining) = (meta::generation(set), is_on(set, DRAINING));
    let members = view.cache.pools.members(meta::uid(set));
    let mut alive: Vec<_> = members.filter(|(_, member)| !member.is_deleted).collect();
    alive.sort_by_key(|(_, member)| {
        // Those that have the note keep their order, since some may be deleted already.
        let standing = (member.leaving != generation).then_some(member.standing);
        (is_draining && member.is_ready(), !member.is_marked, standing, Reverse(member.serial))
    });
    for (key, member) in alive.into_iter().take(surplus) {
        let Some(machine) = view.cache.get(Kind::MACHINE, key) else { continue };
        let is_as_counted = !view.has_written(Kind::MACHINE, key)
            && view
                .get(Kind::MACHINE, key)
                .is_some_and(|it| meta::version(it) == meta::version(machine));
        if !is_as_counted || view.live.len() > BATCH {
            continue;
        }
        if member.leaving != generation {
            let note = json!(generation).to_string();
            let noted = meta::with_annotation(machine, LEAVING, &note);
            return write(Request::Update(Kind::MACHINE, noted));
        }
        let delete = Request::Delete(Kind::MACHINE, key.clone(), meta::uid(machine).into());
        let event = Action::MachineDeleted.event(format!("Deleted {}", key.name));
        return write_and_tell(delete, event.request(set, view.now));
    }
    soon()
}

fn report(
    view: &View,
    set: &Stored<MachineSet>,
    wanted: &Result<usize, String>,
    census: Census,
    serial: u64,
) -> Flow<()> {
    let is_disabled = is_on(set, DISABLE_CREATE);
    let status = Status::of(set, view).edit(|status| {
        status.observed_generation = meta::generation(set);
        status.replicas = Some(census.present);
        status.ready_replicas = Some(census.ready);
        status.last_serial = Some(serial);
        status.creation_disabled = is_disabled;
        status.selector = format!("{SET_LABEL}={}", set.key().name);
    });
    match *wanted {
        Err(ref faults) => status
            .condition(Ready, false, Reason::InvalidSpec, faults)
            .announcing(Ready, Event::warning(Reason::InvalidSpec.into(), faults)),
        Ok(wanted) if is_disabled && census.alive < wanted => {
            let why = format!("{DISABLE_CREATE} holds back {}", machines(wanted - census.alive));
            status.condition(Ready, false, Reason::CreationDisabled, &why)
        }
        Ok(wanted) if (census.ready, census.present) == (wanted, wanted) => {
            status.condition(Ready, true, Reason::Running, "")
        }
        Ok(wanted) => {
            let why = format!("{} of {} running", census.ready, machines(wanted));
            status.condition(Ready, false, Reason::Scaling, &why)
        }
    }
    .store()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::controllers::Step;
    use crate::seam::{Object, Selection, WatchEvent};

    /// The `lastSerial` that a set stores while its cache shows `pool-1` with the UID `first`.
    fn serial_stored(live_uid: &str) -> Option<Value> {
        let template = json!({"spec": {"image": {"url": "http://images.test/os.qcow2"}}});
        let set = json!({
            "metadata": {"namespace": "lab", "name": "pool", "uid": "set", "generation": 1},
            "spec": {"replicas": 1, "template": template},
            "status": {"observedGeneration": 1, "lastSerial": 0},
        });
        let machine = |uid: &str, version: &str| {
            let mut machine = new_machine(&Stored::of(&set), "pool-1");
            machine["metadata"]["uid"] = uid.into();
            machine["metadata"]["resourceVersion"] = version.into();
            Object::new(machine)
        };
        let mut cache = Cache::default();
        cache.apply(&Selection::all(Kind::MACHINE), WatchEvent::Applied(machine("first", "2")));
        let sets = Selection::all(Kind::MACHINE_SET);
        cache.apply(&sets, WatchEvent::Applied(Object::new(set.clone())));
        let live = ((Kind::MACHINE, Key::new("lab", "pool-1")), Some(machine(live_uid, "5")));
        let view = View {
            settings: &Settings::default(),
            now: jiff::Timestamp::UNIX_EPOCH,
            late_machines_until: jiff::Timestamp::UNIX_EPOCH,
            cache: &cache,
            live: &BTreeMap::from([live]),
            written: &BTreeSet::new(),
        };
        let Err(Step::Write(request, _)) = decide(&view, &Key::of(&set)) else { return None };
        let Request::UpdateStatus(_, set) = *request else { return None };
        Some(set["status"]["lastSerial"].clone())
    }

    #[test]
    fn a_name_is_passed_only_once_the_cache_shows_its_present_bearer() {
        assert_eq!(serial_stored("first"), Some(json!(1)));
        assert_eq!(serial_stored("second"), None);
    }
}
