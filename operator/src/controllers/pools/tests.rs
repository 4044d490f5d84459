//! Taking up pools as the first release stored them, which made a set for each spelling.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::Settings;
use crate::cache::Cache;
use crate::controllers::{Step, View};
use crate::seam::{Object, Request, Selection, WatchEvent};

/// A release of the image, and whether `labels: {}` is spelt out.
type Spelling = (u8, bool);
const PLAIN: Spelling = (1, false);
const RESPELT: Spelling = (1, true);
const OTHER: Spelling = (2, false);

fn template((release, is_spelt_out): Spelling) -> Value {
    let image = json!({"url": format!("http://images.test/os-{release}"), "checksum": "c"});
    let mut template = json!({"spec": {"image": image}});
    if is_spelt_out {
        template["metadata"] = json!({"labels": {}});
    }
    template
}

fn metadata(name: &str, owner: Option<(&str, &str)>) -> Value {
    let owners = Vec::from_iter(owner.map(|(kind, name)| {
        let version = "pyrite.dev/v1alpha1";
        json!({"apiVersion": version, "kind": kind, "name": name, "uid": name, "controller": true})
    }));
    json!({"namespace": "lab", "name": name, "uid": name, "generation": 1, "ownerReferences": owners})
}

/// Sets of these templates and sizes, oldest first, whose Machines all run.
fn stored(sets: &[(Spelling, usize)]) -> Vec<(Kind, Value)> {
    let mut objects = Vec::new();
    for (revision, (spelling, size)) in (1..).zip(sets) {
        let name = format!("pool-r{revision}");
        let mut set = json!({
            "metadata": metadata(&name, Some(("MachineDeployment", "pool"))),
            "spec": {"replicas": size, "template": template(*spelling)},
            "status": {"observedGeneration": 1, "replicas": size, "lastSerial": size},
        });
        set["metadata"]["annotations"] = json!({"pyrite.dev/revision": revision.to_string()});
        if revision < sets.len() {
            set["metadata"]["annotations"]["pyrite.dev/draining"] = "true".into();
        }
        objects.push((Kind::MACHINE_SET, set));
        for serial in 1..=*size {
            let metadata = metadata(&format!("{name}-{serial}"), Some(("MachineSet", &name)));
            let status = json!({"conditions": [{"type": "Ready", "reason": "Running"}]});
            objects.push((Kind::MACHINE, json!({"metadata": metadata, "status": status})));
        }
    }
    objects
}

/// What a deployment of three Machines first does to its sets: the name, revision and size written.
fn first_change(wanted: Spelling, sets: &[(Spelling, usize)]) -> Option<Value> {
    let spec = json!({"replicas": 3, "template": template(wanted)});
    let deployment = json!({"metadata": metadata("pool", None), "spec": spec});
    let (key, mut objects) = (Key::of(&deployment), stored(sets));
    objects.push((Kind::MACHINE_DEPLOYMENT, deployment));
    let (mut cache, mut live) = (Cache::default(), BTreeMap::new());
    for (kind, object) in objects {
        let object = Object::new(object);
        live.insert((kind, Key::of(&object)), Some(object.clone()));
        cache.apply(&Selection::all(kind), WatchEvent::Applied(object));
    }
    let view = View {
        settings: &Settings::default(),
        now: jiff::Timestamp::UNIX_EPOCH,
        late_machines_until: jiff::Timestamp::UNIX_EPOCH,
        cache: &cache,
        live: &live,
        written: &BTreeSet::from([(Kind::MACHINE_DEPLOYMENT, key.clone())]),
    };
    let request = match (DEPLOYMENT.decide)(&view, &key) {
        Err(Step::Rest(_)) => return None,
        Err(Step::Write(request, _)) => *request,
        Err(Step::Read(..)) => panic!("every object has been read"),
    };
    let (Request::Create(_, set) | Request::Update(_, set)) = request else {
        panic!("nothing is to be deleted");
    };
    Some(json!([Key::of(&set).name, meta::annotation(&set, REVISION), set["spec"]["replicas"]]))
}

#[test]
fn stored_sets_are_left_as_they_are_whichever_spelling_is_asked_for() {
    for sets in [
        &[(PLAIN, 3)][..],
        &[(RESPELT, 3)],
        &[(OTHER, 0), (PLAIN, 3)],
        &[(PLAIN, 0), (RESPELT, 3)],
        &[(PLAIN, 3), (RESPELT, 0)],
        &[(PLAIN, 2), (RESPELT, 1)],
    ] {
        for wanted in [PLAIN, RESPELT] {
            assert_eq!(first_change(wanted, sets), None, "{wanted:?} over {sets:?}");
        }
        let next = sets.len() + 1;
        let new_set = json!([format!("pool-r{next}"), next.to_string(), 0]);
        assert_eq!(first_change(OTHER, sets).is_some_and(|it| it == new_set), sets[0].0 != OTHER);
    }
}

#[test]
fn a_rollout_between_two_spellings_only_gives_up_its_surge() {
    assert_eq!(
        first_change(RESPELT, &[(PLAIN, 3), (RESPELT, 1)]),
        Some(json!(["pool-r1", "1", 2]))
    );
    assert_eq!(first_change(RESPELT, &[(PLAIN, 2), (RESPELT, 1)]), None);
    assert_eq!(
        first_change(RESPELT, &[(OTHER, 2), (RESPELT, 1)]),
        Some(json!(["pool-r2", "2", 2]))
    );
}

#[test]
fn an_undo_returns_to_the_spelling_that_has_the_machines() {
    let sets = [(PLAIN, 3), (RESPELT, 0), (OTHER, 1)];
    assert_eq!(first_change(RESPELT, &sets), Some(json!(["pool-r1", "4", 3])));
}
