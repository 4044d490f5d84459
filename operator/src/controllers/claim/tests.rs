//! Orderings that a real API server shows only by chance.

use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::controllers::Step;
use crate::seam::{Selection, WatchEvent};

type Objects = BTreeMap<(Kind, Key), Object>;

/// A store with conditional writes, and a cache that never catches up with it.
struct World {
    stored: Objects,
    cache: Cache,
}

fn host(name: &str) -> (Kind, Value) {
    let status = json!({"provisioning": {"state": "available"}});
    (Kind::HOST, json!({"metadata": {"namespace": "pool", "name": name}, "status": status}))
}

fn claim(name: &str) -> (Kind, Value) {
    (Kind::CLAIM, json!({"metadata": {"namespace": "team", "name": name, "generation": 1}}))
}

fn policy(namespaces: Value) -> (Kind, Value) {
    let metadata = json!({"namespace": "pool", "name": "open"});
    let spec = json!({"hostClaimNamespaces": namespaces});
    (Kind::DEPLOY_POLICY, json!({"metadata": metadata, "spec": spec}))
}

fn with((kind, mut object): (Kind, Value), changes: Value) -> (Kind, Value) {
    json_patch::merge(&mut object, &changes);
    (kind, object)
}

impl World {
    fn of(objects: impl IntoIterator<Item = (Kind, Value)>) -> Self {
        let mut world = Self { stored: Objects::new(), cache: Cache::default() };
        for (kind, object) in objects {
            let object = world.put(kind, object);
            world.cache.apply(&Selection::all(kind), WatchEvent::Applied(object));
        }
        world
    }

    fn put(&mut self, kind: Kind, mut object: Value) -> Object {
        let version = meta::version(&object).parse().unwrap_or(0_u32) + 1;
        object["metadata"]["resourceVersion"] = version.to_string().into();
        let object = Object::new(object);
        self.stored.insert((kind, Key::of(&object)), Object::clone(&object));
        object
    }

    /// One reconcile, which crashes after `writes` writes.
    fn reconcile(&mut self, claim: &str, mut writes: usize) {
        let (settings, mut live) = (Settings::default(), BTreeMap::new());
        for _ in 0..100 {
            let now = jiff::Timestamp::UNIX_EPOCH;
            let view = View {
                settings: &settings,
                now,
                late_machines_until: now,
                cache: &self.cache,
                live: &live,
                written: &BTreeSet::new(),
            };
            let Err(step) = decide(&view, &Key::new("team", claim));
            let id = match step {
                Step::Read(kind, key) => (kind, key),
                Step::Write(request, _) if writes > 0 => {
                    writes -= 1;
                    let id = request.target();
                    let (Request::Update(_, new) | Request::UpdateStatus(_, new)) = *request else {
                        panic!("only updates are expected");
                    };
                    if meta::version(&self.stored[&id]) == meta::version(&new) {
                        self.put(id.0, new);
                    }
                    id
                }
                _ => return,
            };
            live.insert(id.clone(), self.stored.get(&id).cloned());
        }
        panic!("the decision never rests");
    }

    fn hosts_of(&self, claim: &str) -> Vec<&str> {
        let held = |host: &Value| claim_of(host) == Some(Key::new("team", claim));
        self.stored.iter().filter(|(_, it)| held(it)).map(|((_, key), _)| &*key.name).collect()
    }
}

#[test]
fn a_claim_gets_one_host_wherever_it_crashes_and_whatever_the_cache_shows_next() {
    for writes in 0..5 {
        for newcomers in 0..4 {
            let mut world = World::of([policy(json!({})), claim("a"), host("m"), host("n")]);
            world.reconcile("a", writes);
            for (kind, host) in (0..newcomers).map(|number| host(&format!("h{number}"))) {
                let host = world.put(kind, host);
                world.cache.apply(&Selection::all(kind), WatchEvent::Applied(host));
            }
            world.reconcile("a", usize::MAX);
            assert_eq!(world.hosts_of("a").len(), 1, "{writes} writes, {newcomers} newcomers");
        }
    }
}

#[test]
fn of_two_claims_that_chose_one_host_the_loser_waits() {
    let mut world = World::of([policy(json!({})), claim("a"), claim("b"), host("only")]);
    world.reconcile("a", 2);
    world.reconcile("b", usize::MAX);
    world.reconcile("a", usize::MAX);
    assert_eq!((world.hosts_of("a"), world.hosts_of("b")), (vec![], vec!["only"]));
    assert_eq!(claimed_host(&world.stored[&(Kind::CLAIM, Key::new("team", "a"))]), None);
}

#[test]
fn a_host_that_names_the_claim_already_is_the_one() {
    let consumer = json!({
        "apiVersion": "metal3.io/v1alpha1", "kind": "HostClaim", "namespace": "team", "name": "a",
    });
    let mine = with(host("mine"), json!({"spec": {"consumerRef": consumer}}));
    let mut world = World::of([policy(json!({})), claim("a"), host("free"), mine, host("other")]);
    world.reconcile("a", usize::MAX);
    assert_eq!(world.hosts_of("a"), ["mine"]);
    let claim = &world.stored[&(Kind::CLAIM, Key::new("team", "a"))];
    assert_eq!(claimed_host(claim), Some(Key::new("pool", "mine")));
}

#[test]
fn only_a_policy_opens_a_host_whatever_the_claim_says_it_chose() {
    let labels = |labels| json!({"hasLabels": labels});
    for (namespaces, admitted) in [
        (json!(null), false),
        (json!({}), true),
        (json!({"names": []}), false),
        (json!({"names": "team"}), false),
        (json!({"names": ["other", "team"]}), true),
        (json!({"names": ["team"], "nameMatches": "^x"}), false),
        (json!({"nameMatches": "ea"}), true),
        (json!({"nameMatches": "("}), false),
        (labels(json!([{"name": "tier"}])), true),
        (labels(json!([{"name": "tier", "value": "gold"}, {"name": "paid"}])), false),
        (labels(json!([{"name": "tier", "value": "iron"}])), false),
    ] {
        let namespace = json!({"metadata": {"name": "team", "labels": {"tier": "gold"}}});
        let pushy = with(claim("a"), json!({"metadata": {"annotations": {CHOICE: "pool/h"}}}));
        let mut world =
            World::of([policy(namespaces.clone()), pushy, host("h"), (Kind::NAMESPACE, namespace)]);
        world.reconcile("a", usize::MAX);
        assert_eq!(world.hosts_of("a").len(), usize::from(admitted), "{namespaces}");
    }
}

#[test]
fn a_host_that_is_not_free_is_never_taken() {
    for changes in [
        json!({"spec": {"consumerRef": {"kind": "Metal3Machine", "name": "m"}}}),
        json!({"status": {"provisioning": {"state": "provisioned"}}}),
        json!({"status": {"errorMessage": "the BMC is gone"}}),
        json!({"metadata": {"annotations": {meta::PAUSED: ""}}}),
        json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}),
    ] {
        let mut world = World::of([policy(json!({})), claim("a"), host("h")]);
        let cached = Value::clone(&world.stored[&(Kind::HOST, Key::new("pool", "h"))]);
        let (kind, changed) = with((Kind::HOST, cached), changes.clone());
        world.put(kind, changed);
        world.reconcile("a", usize::MAX);
        assert!(world.hosts_of("a").is_empty(), "{changes}");
    }
}
