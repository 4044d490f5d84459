//! What is done to a cluster past its API's usual rules: restoring it, and putting hosts back.

use std::collections::BTreeMap;

use pyrite_api_spec::Gather;
use pyrite_operator::seam::{Failure, Key, Kind, Object};
use serde_json::{Value, json};

use super::{Action, Embedded, is_terminating, items};
use crate::kinds::NAMESPACE;

pub const STATUS: &str = "baremetalhost.metal3.io/status";
/// The label with which a shard claims a host.
pub const OWNER: &str = "pyrite.dev/owner";

#[derive(Clone)]
pub struct Backup(BTreeMap<(Kind, Key), Object>);

impl Embedded {
    pub fn backup(&self) -> Backup {
        let kinds = self.objects.iter().filter(|(kind, _)| **kind != Kind::EVENT);
        let all = kinds
            .flat_map(|(kind, all)| all.iter().map(|(key, it)| ((*kind, key.clone()), it.clone())));
        Backup(all.gather())
    }

    /// Versions go on growing, as after a restore of etcd with `--bump-revision`.
    pub fn restore(&mut self, Backup(saved): &Backup) {
        for (id, object) in self.backup().0 {
            if saved.get(&id).is_none_or(|it| it["metadata"]["uid"] != object["metadata"]["uid"]) {
                self.remove(id.0, id.1);
            }
        }
        let ending =
            saved.iter().filter(|((kind, _), it)| *kind == NAMESPACE && is_terminating(it));
        self.terminating_namespaces = ending.map(|((_, key), _)| key.name.clone()).gather();
        for ((kind, key), object) in saved {
            if self.get(*kind, key) != Some(object) {
                self.store(*kind, key.clone(), Value::clone(object));
            }
        }
    }

    /// What puts a host back. Its Secrets and resources stay, as with `--cascade=orphan`.
    pub fn putting_back(&self, key: &Key, with_status: bool) -> Result<Vec<Action>, Failure> {
        let old = self.existing(Kind::HOST, key)?;
        let (uid, mut actions) = (&old["metadata"]["uid"], Vec::new());
        let edit = |kind, key: &Key, it| Action::Patch(kind, key.clone(), json!({"metadata": it}));
        for (kind, key) in uid.as_str().and_then(|it| self.dependents.get(it)).into_iter().flatten()
        {
            let orphan = self.existing(*kind, key)?;
            let owners = items(&orphan["metadata"]["ownerReferences"]).iter();
            let others: Vec<_> = owners.filter(|owner| owner["uid"] != *uid).collect();
            actions.push(edit(*kind, key, json!({"ownerReferences": others})));
        }
        actions.push(edit(Kind::HOST, key, json!({"finalizers": null})));
        actions.extend((!is_terminating(&old)).then(|| Action::Delete(Kind::HOST, key.clone())));
        let mut host = manifest(&old);
        if with_status {
            host["metadata"]["annotations"] = old["metadata"]["annotations"].clone();
            host["metadata"]["annotations"][STATUS] = old["status"].to_string().into();
        }
        actions.push(Action::Create(Kind::HOST, host));
        Ok(actions)
    }

    /// What replaces a host. It keeps its UID and status, and loses its finalizers and annotations.
    pub fn replacing(&self, key: &Key) -> Result<Action, Failure> {
        let old = self.existing(Kind::HOST, key)?;
        let lost = json!({
            "annotations": null, "finalizers": null, "ownerReferences": null, "labels": {OWNER: null},
        });
        Ok(Action::Patch(Kind::HOST, Key::of(&old), json!({"metadata": lost})))
    }
}

/// What a repository would hold of a host.
fn manifest(host: &Value) -> Value {
    let mut labels = host["metadata"]["labels"].clone();
    labels.as_object_mut().map(|labels| labels.remove(OWNER));
    let Key { namespace, name } = Key::of(host);
    let metadata = json!({"namespace": namespace, "name": name, "labels": labels});
    let Kind { api_version, name, .. } = Kind::HOST;
    json!({"apiVersion": api_version, "kind": name, "metadata": metadata, "spec": host["spec"]})
}
