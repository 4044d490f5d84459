//! What an API server does. Each function is listed in the suite.

use pyrite_operator::seam::{Failure, Key, Kind, Object, Request, WatchEvent};
use serde_json::{Value, json};

use super::{Action, Backend, Lab, merged};
use crate::kinds::{CONFIG_MAP, NAMESPACE};

const HOST: Kind = Kind::HOST;
const SECRET: Kind = Kind::SECRET;

fn version(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

fn uid(object: &Value) -> String {
    object["metadata"]["uid"].as_str().unwrap().into()
}

fn metadata(field: &str, value: Value) -> Value {
    json!({"metadata": {field: value}})
}

fn held() -> Value {
    metadata("finalizers", json!(["pyrite.dev/hold"]))
}

/// What the schema demands of a status or fills in, with `fields` on top.
fn status(fields: Value) -> Value {
    let least = json!({
        "errorCount": 0, "errorMessage": "", "operationalStatus": "OK", "poweredOn": false,
        "provisioning": {"ID": "", "state": "available"}, "provisioningFailCount": 0,
    });
    json!({"status": merged(&least, fields)})
}

#[track_caller]
fn assert_refused(outcome: Result<Object, Failure>, naming: &str) {
    let names_it = matches!(&outcome, Err(Failure::Refused(why)) if why.contains(naming));
    assert!(names_it, "expected a refusal that names {naming}, but got {outcome:?}");
}

pub async fn the_server_fills_in_the_metadata(lab: &Lab<impl Backend>) {
    let given = json!({
        "uid": "mine", "generation": 7, "deletionTimestamp": "2020-01-01T00:00:00Z",
        "labels": {}, "finalizers": [], "unknown": 1,
    });
    let host = lab.host(json!({"metadata": given})).await;
    let fields: Vec<_> = host["metadata"].as_object().unwrap().keys().collect();
    assert_eq!(
        fields,
        ["creationTimestamp", "generation", "name", "namespace", "resourceVersion", "uid"]
    );
    assert_eq!(host["metadata"]["generation"], 1);
    assert!(uid(&host).parse::<uuid::Uuid>().is_ok());
    let created = host["metadata"]["creationTimestamp"].as_str().unwrap();
    assert_eq!(created.parse::<jiff::Timestamp>().unwrap().subsec_nanosecond(), 0);
    assert_eq!(lab.get(HOST, "host").await, Ok(host));

    let built_in = lab.create(CONFIG_MAP, "map", json!({})).await.unwrap();
    assert_eq!(built_in["metadata"].get("generation"), None);
}

pub async fn names_are_unique_and_can_be_generated(lab: &Lab<impl Backend>) {
    assert_eq!(lab.get(SECRET, "name").await, Err(Failure::NotFound));
    lab.create(SECRET, "name", json!({})).await.unwrap();
    assert_eq!(lab.create(SECRET, "name", json!({})).await, Err(Failure::AlreadyExists));
    lab.create(CONFIG_MAP, "name", json!({})).await.unwrap();
    for kind in [SECRET, HOST] {
        assert_refused(lab.create(kind, "Capital", json!({})).await, "metadata.name");
    }

    let about = json!({"kind": HOST.name, "name": "host", "namespace": lab.namespace});
    let event = json!({"metadata": {"generateName": "Registered-"}, "involvedObject": about});
    let first = lab.create(Kind::EVENT, "", event.clone()).await.unwrap();
    let second = lab.create(Kind::EVENT, "", event).await.unwrap();
    assert_ne!(Key::of(&first), Key::of(&second));
    assert_eq!(Key::of(&first).name.strip_prefix("Registered-").map(str::len), Some(5));
    assert_eq!(first["involvedObject"], about);
}

pub async fn a_stale_version_or_another_uid_conflicts(lab: &Lab<impl Backend>) {
    let (stale, offline) = (lab.host(json!({})).await, json!({"spec": {"online": false}}));
    let host = lab.update(HOST, &stale, offline.clone()).await.unwrap();
    assert!(version(&host) > version(&stale));
    assert_eq!(lab.update(HOST, &stale, offline).await, Err(Failure::Conflict));
    assert_eq!(lab.update_status(&stale, status(json!({}))).await, Err(Failure::Conflict));
    let other = metadata("uid", "other".into());
    assert_eq!(lab.update(HOST, &host, other).await, Err(Failure::Conflict));

    let unconditional = metadata("resourceVersion", Value::Null);
    assert_refused(lab.update(HOST, &host, unconditional.clone()).await, "resourceVersion");
    let secret = lab.create(SECRET, "secret", json!({})).await.unwrap();
    lab.update(SECRET, &secret, unconditional).await.unwrap();

    let delete = |uid| lab.backend.call(Request::Delete(HOST, lab.key("host"), uid));
    assert_eq!(delete("other".into()).await, Err(Failure::Conflict));
    assert_eq!(delete(uid(&host)).await, Ok(Object::default()));
    assert_eq!(delete(uid(&host)).await, Err(Failure::NotFound));
    assert_eq!(lab.update(HOST, &host, json!({})).await, Err(Failure::NotFound));
    assert_ne!(uid(&*lab.host(json!({})).await), uid(&host));
}

pub async fn a_write_that_changes_nothing_makes_no_version(lab: &Lab<impl Backend>) {
    let host = lab.update_status(&*lab.host(json!({})).await, status(json!({}))).await.unwrap();
    for change in [
        json!({}),
        json!({"spec": {"unknown": 1, "automatedCleaningMode": null}}),
        json!({"metadata": {"annotations": {}, "generation": 9}}),
        json!({"status": {"errorCount": 3}}),
    ] {
        assert_eq!(lab.update(HOST, &host, change).await.as_ref(), Ok(&host));
    }
    for change in [json!({"spec": {"online": false}}), json!({"status": {"unknown": 1}})] {
        assert_eq!(lab.update_status(&host, change).await.as_ref(), Ok(&host));
    }
}

pub async fn only_the_spec_and_deletion_move_the_generation(lab: &Lab<impl Backend>) {
    lab.host(held()).await;
    let generation =
        async || lab.get(HOST, "host").await.unwrap()["metadata"]["generation"].clone();
    for (patch, expected) in [
        (metadata("annotations", json!({"Example.com/a": "b"})), 1),
        (status(json!({})), 1),
        (json!({"spec": {"online": false}}), 2),
    ] {
        lab.patch(HOST, "host", patch).await.unwrap();
        assert_eq!(generation().await, expected);
    }
    for _ in 0..2 {
        lab.delete(HOST, "host").await.unwrap();
        assert_eq!(generation().await, 3);
    }
}

pub async fn the_status_is_a_subresource(lab: &Lab<impl Backend>) {
    let host = lab.host(status(json!({}))).await;
    assert_eq!(host.get("status"), None);

    let beside = json!({"spec": {"online": false}, "metadata": {"labels": {"a": "b"}}});
    let stored = lab.update_status(&host, merged(&status(json!({})), beside)).await.unwrap();
    let new_version = metadata("resourceVersion", version(&stored).to_string().into());
    assert_eq!(*stored, merged(&merged(&host, status(json!({}))), new_version));

    let change = json!({"spec": {"online": false}, "status": null});
    assert_eq!(lab.update(HOST, &stored, change).await.unwrap()["status"], stored["status"]);

    let data = lab.create(Kind::HARDWARE_DATA, "host", json!({})).await.unwrap();
    let request = Request::UpdateStatus(Kind::HARDWARE_DATA, Value::clone(&data));
    assert_eq!(lab.backend.call(request).await, Err(Failure::NotFound));
}

pub async fn finalizers_hold_a_deletion(lab: &Lab<impl Backend>) {
    let finalizers = |names: &[&str]| metadata("finalizers", json!(names));
    for kind in [HOST, SECRET] {
        let before = lab.create(kind, "held", finalizers(&["a.test/a", "a.test/b"])).await.unwrap();
        lab.delete(kind, "held").await.unwrap();
        let held = lab.get(kind, "held").await.unwrap();
        assert!(held["metadata"]["deletionTimestamp"].is_string());
        assert_eq!(held["metadata"]["deletionGracePeriodSeconds"], 0);
        assert!(version(&held) > version(&before));

        lab.delete(kind, "held").await.unwrap();
        let revive = metadata("deletionTimestamp", Value::Null);
        assert_eq!(lab.update(kind, &held, revive).await.as_ref(), Ok(&held));
        assert_refused(lab.update(kind, &held, finalizers(&["a.test/c"])).await, "finalizers");
        assert_eq!(lab.create(kind, "held", json!({})).await, Err(Failure::AlreadyExists));

        let held = lab.update(kind, &held, finalizers(&["a.test/b"])).await.unwrap();
        lab.update(kind, &held, finalizers(&[])).await.unwrap();
        assert_eq!(lab.get(kind, "held").await, Err(Failure::NotFound));
    }
}

pub async fn the_schema_defaults_and_prunes(lab: &Lab<impl Backend>) {
    let spec = json!({"online": true, "description": null, "unknown": 1, "image": {"url": "u", "unknown": {}}});
    let host = lab.create(HOST, "host", json!({"spec": spec, "unknown": 1})).await.unwrap();
    assert_eq!(host.get("unknown"), None);
    let expected =
        json!({"online": true, "automatedCleaningMode": "metadata", "image": {"url": "u"}});
    assert_eq!(host["spec"], expected);

    let mut sent = merged(&host, status(json!({"errorCount": null})));
    let history = json!({"inspect": {"start": null}});
    sent["status"]["operationHistory"] = history.clone();
    let host = lab.update_status(&sent, json!({})).await.unwrap();
    assert_eq!(host["status"]["errorCount"], 0);
    assert_eq!(host["status"]["operationHistory"], history, "a nullable field keeps its null");
}

pub async fn the_schema_refuses(lab: &Lab<impl Backend>) {
    let host = lab.host(json!({})).await;
    let spec = |fields| json!({"spec": fields});
    for (change, field) in [
        (spec(json!({"online": "yes"})), "spec.online"),
        (spec(json!({"online": null})), "spec.online"),
        (spec(json!({"bootMode": "BIOS"})), "spec.bootMode"),
        (spec(json!({"bootMACAddress": "02:00"})), "spec.bootMACAddress"),
        (spec(json!({"image": {"checksum": "c"}})), "spec.image.url"),
        (spec(json!({"rootDeviceHints": {"minSizeGigabytes": -1}})), "minSizeGigabytes"),
        (spec(json!({"rootDeviceHints": {"minSizeGigabytes": 1.5}})), "minSizeGigabytes"),
        (
            spec(json!({"raid": {"softwareRAIDVolumes": vec![json!({"level": "1"}); 3]}})),
            "softwareRAIDVolumes",
        ),
        (metadata("labels", json!({"a": "two words"})), "metadata.labels"),
        (metadata("annotations", json!({"a/b/c": ""})), "metadata.annotations"),
        (metadata("annotations", json!({"a": "x".repeat(300_000)})), "metadata.annotations"),
    ] {
        assert_refused(lab.update(HOST, &host, change.clone()).await, field);
        let new = merged(&spec(json!({"online": true})), change);
        assert_refused(lab.create(HOST, "new", new).await, field);
    }

    let ready = json!({
        "type": "Ready", "status": "True", "reason": "Fine", "message": "",
        "lastTransitionTime": "2020-01-01T00:00:00Z",
    });
    for (fields, field) in [
        (json!({"errorType": "bad luck"}), "errorType"),
        (json!({"poweredOn": null}), "poweredOn"),
        (json!({"lastUpdated": "today"}), "lastUpdated"),
        (json!({"hardware": {"nics": [{}, {"vlanId": 4095}]}}), "nics[1].vlanId"),
        (json!({"conditions": [ready, ready]}), "conditions[1]"),
        (json!({"conditions": [merged(&ready, json!({"reason": ""}))]}), "conditions[0].reason"),
    ] {
        assert_refused(lab.update_status(&host, status(fields)).await, field);
    }
    assert_eq!(lab.get(HOST, "host").await.as_ref(), Ok(&host));
    lab.update_status(&host, status(json!({"conditions": [ready]}))).await.unwrap();
}

pub async fn secrets_are_encoded(lab: &Lab<impl Backend>) {
    let fields = json!({"data": {"a": "b2xk", "b": "b2xk"}, "stringData": {"a": "new", "c": ""}});
    let secret = lab.create(SECRET, "secret", fields).await.unwrap();
    assert_eq!(secret["data"], json!({"a": "bmV3", "b": "b2xk", "c": ""}));
    assert_eq!((secret.get("stringData"), &secret["type"]), (None, &json!("Opaque")));

    assert_refused(lab.update(SECRET, &secret, json!({"data": {"a": "!"}})).await, "base64");
    assert_refused(lab.update(SECRET, &secret, json!({"type": "a.test/other"})).await, "type");
    let frozen = lab.update(SECRET, &secret, json!({"immutable": true})).await.unwrap();
    assert_refused(lab.update(SECRET, &frozen, json!({"stringData": {"a": "x"}})).await, "data");
}

pub async fn a_user_patches_and_applies(lab: &Lab<impl Backend>) {
    assert_eq!(lab.patch(HOST, "host", json!({})).await, Err(Failure::NotFound));
    assert_eq!(lab.delete(HOST, "host").await, Err(Failure::NotFound));
    let apply = |fields| lab.backend.act(Action::Apply(HOST, lab.manifest(HOST, "host", fields)));
    apply(merged(&held(), json!({"spec": {"online": true, "description": "a"}}))).await.unwrap();

    let beside = json!({"spec": {"online": false}, "metadata": {"labels": {"a": "b"}}});
    lab.patch(HOST, "host", merged(&status(json!({})), beside)).await.unwrap();
    let patched = lab.get(HOST, "host").await.unwrap();
    let expected =
        json!({"online": false, "description": "a", "automatedCleaningMode": "metadata"});
    assert_eq!((&patched["spec"], &patched["status"]), (&expected, &status(json!({}))["status"]));

    apply(json!({"spec": {"online": true}})).await.unwrap();
    let applied = lab.get(HOST, "host").await.unwrap();
    assert_eq!(applied["spec"], json!({"online": true, "automatedCleaningMode": "metadata"}));
    assert_eq!(applied["metadata"].get("labels"), None);
    assert_eq!((uid(&applied), &applied["status"]), (uid(&patched), &patched["status"]));
    assert_eq!(applied["metadata"]["finalizers"], held()["metadata"]["finalizers"]);
}

pub async fn dependents_go_with_their_last_owner(lab: &Lab<impl Backend>) {
    let reference = |owner: &Value| {
        let (name, uid) = (&owner["metadata"]["name"], uid(owner));
        json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid})
    };
    let owned_by = |owners: &[&Value]| metadata("ownerReferences", json!(owners));
    let host = reference(&*lab.host(json!({})).await);
    let map = reference(&lab.create(CONFIG_MAP, "map", json!({})).await.unwrap());
    let child = reference(&lab.create(SECRET, "child", owned_by(&[&host])).await.unwrap());
    lab.create(SECRET, "grandchild", owned_by(&[&child])).await.unwrap();
    lab.create(SECRET, "shared", owned_by(&[&host, &map])).await.unwrap();
    lab.create(SECRET, "held", merged(&held(), owned_by(&[&host]))).await.unwrap();

    lab.delete(HOST, "host").await.unwrap();
    // An owner is known by its UID, so a successor of the same name saves nothing.
    lab.host(json!({})).await;
    lab.create(SECRET, "late", owned_by(&[&host])).await.unwrap();
    for name in ["child", "grandchild", "late"] {
        lab.until(SECRET, name, |secret| secret.is_none()).await;
    }
    lab.until(SECRET, "held", |it| it.unwrap()["metadata"]["deletionTimestamp"].is_string()).await;
    lab.until(SECRET, "shared", |it| it.unwrap()["metadata"]["ownerReferences"] == json!([map]))
        .await;
    lab.delete(CONFIG_MAP, "map").await.unwrap();
    lab.until(SECRET, "shared", |secret| secret.is_none()).await;
}

pub async fn a_namespace_goes_with_its_contents(lab: &Lab<impl Backend>) {
    let delete = |name| lab.backend.act(Action::Delete(NAMESPACE, Key::new("", name)));
    assert!(matches!(delete("default").await, Err(Failure::Refused(_))));
    lab.host(held()).await;
    lab.create(SECRET, "secret", json!({})).await.unwrap();

    delete(&lab.namespace).await.unwrap();
    lab.until(SECRET, "secret", |secret| secret.is_none()).await;
    lab.until(HOST, "host", |it| it.unwrap()["metadata"]["deletionTimestamp"].is_string()).await;
    lab.until(NAMESPACE, &lab.namespace, |it| it.unwrap()["status"]["phase"] == "Terminating")
        .await;
    assert_refused(lab.create(SECRET, "late", json!({})).await, &lab.namespace);
    lab.patch(HOST, "host", status(json!({}))).await.unwrap();

    lab.patch(HOST, "host", metadata("finalizers", Value::Null)).await.unwrap();
    lab.until(NAMESPACE, &lab.namespace, |namespace| namespace.is_none()).await;

    let nowhere = json!({"metadata": {"name": "lost", "namespace": "never-made"}});
    assert_eq!(lab.backend.act(Action::Create(SECRET, nowhere)).await, Err(Failure::NotFound));
}

pub async fn a_watch_that_lags_misses_nothing(lab: &Lab<impl Backend>) {
    let label = |value: Option<&str>| metadata("labels", json!({"watched": value}));
    let first = lab.create(SECRET, "first", merged(&held(), label(Some("yes")))).await.unwrap();
    lab.create(SECRET, "other", label(Some("no"))).await.unwrap();
    let mut selection = lab.selection(SECRET);
    selection.label = Some(("watched", "yes"));
    let mut watch = lab.backend.watch(selection);
    let listed = lab.backend.next(&mut watch).await;
    assert!(matches!(listed, WatchEvent::Listed(all) if all == [first.clone()]));

    lab.create(CONFIG_MAP, "another-kind", label(Some("yes"))).await.unwrap();
    for value in [None, Some("yes"), Some("yes"), Some("no")] {
        lab.patch(SECRET, "other", label(value)).await.unwrap();
    }
    lab.delete(SECRET, "first").await.unwrap();
    lab.patch(SECRET, "first", metadata("finalizers", Value::Null)).await.unwrap();

    let mut last = version(&first);
    for expected in
        [("applied", "other"), ("deleted", "other"), ("applied", "first"), ("deleted", "first")]
    {
        let (what, object) = match lab.backend.next(&mut watch).await {
            WatchEvent::Applied(object) => ("applied", object),
            WatchEvent::Deleted(object) => ("deleted", object),
            WatchEvent::Listed(_) => panic!("the watch listed again"),
        };
        assert_eq!((what, &*Key::of(&object).name), expected);
        assert_eq!(object["metadata"]["labels"]["watched"], "yes");
        assert!(std::mem::replace(&mut last, version(&object)) < last, "{expected:?} is no newer");
    }
}
