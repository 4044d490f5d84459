//! What is done to a cluster past its API's usual rules: restoring it, and putting hosts back.

use std::collections::BTreeMap;

use jiff::Timestamp;
use pyrite_operator::seam::{Failure, Key, Kind, Object};
use serde_json::{Value, json};

use super::admission::Part;
use super::{Embedded, is_terminating};
use crate::actions::NAMESPACE;
use crate::promises::terms::{OWNER, STATUS};

#[derive(Clone)]
pub struct Backup(BTreeMap<(Kind, Key), Object>);

impl Embedded {
    pub fn backup(&self) -> Backup {
        let kinds = self.objects.iter().filter(|(kind, _)| **kind != Kind::EVENT);
        let all = kinds
            .flat_map(|(kind, all)| all.iter().map(|(key, it)| ((*kind, key.clone()), it.clone())));
        Backup(all.collect())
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
        self.terminating_namespaces = ending.map(|((_, key), _)| key.name.clone()).collect();
        for ((kind, key), object) in saved {
            if self.get(*kind, key) != Some(object) {
                self.store(*kind, key.clone(), Value::clone(object));
            }
        }
    }

    /// The host's Secrets and resources stay, as with `--cascade=orphan`.
    pub fn put_back(
        &mut self,
        key: &Key,
        with_status: bool,
        now: Timestamp,
    ) -> Result<(), Failure> {
        let old = self.existing(Kind::HOST, key)?;
        let uid = &old["metadata"]["uid"];
        for (kind, key) in
            uid.as_str().and_then(|it| self.dependents.get(it)).cloned().unwrap_or_default()
        {
            let mut orphan = Value::clone(&*self.existing(kind, &key)?);
            if let Some(owners) = orphan["metadata"]["ownerReferences"].as_array_mut() {
                owners.retain(|owner| owner["uid"] != *uid);
            }
            self.update(kind, orphan, Part::Main)?;
        }
        self.remove(Kind::HOST, key.clone());
        let mut host = manifest(&old);
        if with_status {
            host["metadata"]["annotations"] = old["metadata"]["annotations"].clone();
            host["metadata"]["annotations"][STATUS] = old["status"].to_string().into();
        }
        self.create(Kind::HOST, host, now).map(drop)
    }

    /// The host keeps its UID and status, and loses its finalizers and annotations.
    pub fn replace(&mut self, key: &Key) -> Result<(), Failure> {
        let old = self.existing(Kind::HOST, key)?;
        let mut host = manifest(&old);
        host["metadata"]["resourceVersion"] = old["metadata"]["resourceVersion"].clone();
        self.update(Kind::HOST, host, Part::Main).map(drop)
    }
}

/// What a repository would hold of a host.
fn manifest(host: &Value) -> Value {
    let mut labels = host["metadata"]["labels"].clone();
    labels.as_object_mut().map(|labels| labels.remove(OWNER));
    let Key { namespace, name } = Key::of(host);
    json!({"metadata": {"namespace": namespace, "name": name, "labels": labels}, "spec": host["spec"]})
}
