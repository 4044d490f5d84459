//! The watched objects, and which hosts depend on which of them.

mod pools;
mod store;

use std::collections::{BTreeMap, BTreeSet};

use pyrite_api_spec::Gather;
use pyrite_provisioner::Server;
use serde_json::Value;

use self::pools::Pools;
use self::store::Store;
use crate::object::meta;
use crate::seam::{Key, Kind, Object, Selection, WatchEvent};

/// The objects that have each value.
type Index<T> = BTreeMap<T, BTreeSet<Key>>;

#[derive(Default)]
pub struct Cache {
    objects: Store,
    /// Hosts, by the Secrets that they name.
    readers: Index<Key>,
    /// By their host.
    subscriptions: Index<Key>,
    boot_macs: Index<String>,
    servers: Index<Server>,
    pub pools: Pools,
}

/// An object that came, changed or went, and what it was before.
pub struct Change {
    pub key: Key,
    pub old: Option<Object>,
}

impl Cache {
    pub fn get(&self, kind: Kind, key: &Key) -> Option<&Object> {
        self.objects.get(kind, key)
    }

    /// The objects of a kind, in one namespace or in all, in the order of their keys.
    pub fn list<'a>(
        &'a self,
        kind: Kind,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = (&'a Key, &'a Object)> {
        self.objects.list(kind, namespace)
    }

    /// Keeps the memory of a large fleet small. It is cheap to call often.
    pub fn pack_idle(&mut self) {
        self.objects.pack_idle();
    }

    /// The hosts that this object matters to.
    pub fn dependents(&self, kind: Kind, object: &Value) -> impl Iterator<Item = &Object> {
        let readers = (kind == Kind::SECRET).then(|| self.readers.get(&Key::of(object))).flatten();
        let owner = meta::host_of(kind, object).and_then(|host| self.get(Kind::HOST, &host));
        readers.into_iter().flatten().filter_map(|host| self.get(Kind::HOST, host)).chain(owner)
    }

    pub fn subscriptions_of(&self, host: &Key) -> impl Iterator<Item = &Key> {
        self.subscriptions.get(host).into_iter().flatten()
    }

    pub fn hosts_with_mac_of(&self, host: &Value) -> impl Iterator<Item = &Object> {
        let hosts = boot_mac(host).into_iter().filter_map(|mac| self.boot_macs.get(&mac)).flatten();
        hosts.filter_map(|host| self.get(Kind::HOST, host))
    }

    /// The hosts whose BMC address may lead to the same server as this one's.
    pub fn hosts_with_bmc_of(&self, host: &Value) -> impl Iterator<Item = &Object> {
        let hosts = server(host).into_iter().flat_map(|server| {
            let any = server.any_behind_its_bmc();
            let of_any = self.servers.get(&any).filter(|_| any != server);
            let from_here = self.servers.range(server.clone()..);
            from_here
                .take_while(move |(other, _)| other.may_be(&server))
                .map(|(_, it)| it)
                .chain(of_any)
        });
        hosts.flatten().filter_map(|host| self.get(Kind::HOST, host))
    }

    /// The hosts for whose sake this object carries a finalizer.
    pub fn holders(&self, kind: Kind, object: &Value) -> impl Iterator<Item = &Object> {
        let id = (kind, Key::of(object));
        let holds =
            move |host: &&Object| kind != Kind::SECRET || meta::held_objects(host).contains(&id);
        self.dependents(kind, object).filter(holds)
    }

    /// Whether the object has our finalizer, or is a subscription, although no host needs it.
    pub fn is_left_over(&self, kind: Kind, object: &Value) -> bool {
        (kind == Kind::SUBSCRIPTION || meta::has_finalizer(object, meta::finalizer_of(kind)))
            && self.holders(kind, object).next().is_none()
    }

    pub fn apply(&mut self, selection: &Selection, event: WatchEvent) -> Vec<Change> {
        let kind = selection.kind;
        match event {
            WatchEvent::Applied(object) => self.put(kind, object).into_iter().collect(),
            WatchEvent::Deleted(object) => {
                let key = Key::of(&object);
                // A live read may already have brought the next object of that name.
                let replaced = self.get(kind, &key).is_some_and(|cached| {
                    meta::uid(cached) != meta::uid(&object) && meta::is_older(&object, cached)
                });
                if replaced { Vec::new() } else { self.set(kind, key, None).into_iter().collect() }
            }
            WatchEvent::Listed(objects) => self.replace(selection, objects),
        }
    }

    fn replace(&mut self, selection: &Selection, objects: Vec<Object>) -> Vec<Change> {
        let kind = selection.kind;
        let cached = self.list(kind, selection.namespace.as_deref());
        let mut gone: BTreeSet<Key> = cached.map(|(key, _)| key.clone()).gather();
        let mut changes = Vec::new();
        for object in objects {
            let key = Key::of(&object);
            gone.remove(&key);
            // Even an older one counts: after etcd is restored, versions start lower.
            let cached = self.get(kind, &key).map(Object::peek);
            if cached.is_none_or(|it| meta::version(&it) != meta::version(&object)) {
                changes.extend(self.set(kind, key, Some(object)));
            }
            self.pack_idle();
        }
        gone.into_iter().filter_map(|key| self.set(kind, key, None)).chain(changes).collect()
    }

    /// Takes in a reply, so that a lagging watch cannot show us our own past. Only the watch adds
    /// objects: a late reply must not bring back one whose deletion has been seen.
    ///
    /// Machines are counted, and so must all be of one moment. Only the watch changes them.
    pub fn refresh(&mut self, kind: Kind, object: &Object) -> Option<Change> {
        self.get(kind, &Key::of(object)).filter(|_| kind != Kind::MACHINE)?;
        self.put(kind, Object::clone(object))
    }

    fn put(&mut self, kind: Kind, object: Object) -> Option<Change> {
        let key = Key::of(&object);
        let no_news = |cached: &Value| {
            meta::version(cached) == meta::version(&object) || meta::is_older(&object, cached)
        };
        if self.get(kind, &key).is_some_and(|cached| no_news(cached)) {
            return None;
        }
        self.set(kind, key, Some(object))
    }

    fn set(&mut self, kind: Kind, key: Key, new: Option<Object>) -> Option<Change> {
        let old = match &new {
            Some(new) => self.objects.insert(kind, key.clone(), Object::clone(new)),
            None => Some(self.objects.remove(kind, &key)?),
        };
        let versions = [old.as_deref(), new.as_deref()];
        if kind == Kind::HOST {
            // Most changes are to the status.
            if let [old, new] = versions.map(|host| Some(&host?["spec"]))
                && old != new
            {
                reindex(&mut self.readers, &key, versions, meta::secrets_of);
                reindex(&mut self.boot_macs, &key, versions, boot_mac);
                reindex(&mut self.servers, &key, versions, server);
            }
            self.pools.host_changed(&key, versions);
        } else if kind == Kind::MACHINE {
            self.pools.machine_changed(&key, versions);
        } else if kind == Kind::SUBSCRIPTION {
            let host = |it: &Value| Vec::from_iter(meta::host_of(Kind::SUBSCRIPTION, it));
            reindex(&mut self.subscriptions, &key, versions, host);
        }
        Some(Change { key, old })
    }
}

fn boot_mac(host: &Value) -> Vec<String> {
    host["spec"]["bootMACAddress"].as_str().map(str::to_ascii_lowercase).into_iter().collect()
}

pub fn server_of(host: &Value) -> Option<Server> {
    Some(Server::at(&host["spec"]["bmc"]["address"].as_str()?.parse().ok()?))
}

fn server(host: &Value) -> Vec<Server> {
    Vec::from_iter(server_of(host))
}

fn reindex<T: Ord>(
    index: &mut Index<T>,
    host: &Key,
    versions: [Option<&Value>; 2],
    values: fn(&Value) -> Vec<T>,
) {
    let [old, new] = versions.map(|host| host.map(values).unwrap_or_default());
    if old == new {
        return;
    }
    for value in old {
        if index.get_mut(&value).is_some_and(|hosts| hosts.remove(host) && hosts.is_empty()) {
            index.remove(&value);
        }
    }
    for value in new {
        index.entry(value).or_default().insert(host.clone());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn host(uid: &str, version: u32) -> Object {
        let version = version.to_string();
        Object::new(
            json!({"metadata": {"namespace": "lab", "name": "a", "uid": uid, "resourceVersion": version}}),
        )
    }

    fn cached_version(cache: &Cache) -> Option<&str> {
        cache.get(Kind::HOST, &Key::new("lab", "a")).map(|host| meta::version(host))
    }

    #[test]
    fn a_lagging_watch_does_not_undo_a_reply() {
        let (mut cache, hosts) = (Cache::default(), Selection::all(Kind::HOST));
        cache.apply(&hosts, WatchEvent::Listed(vec![host("first", 9)]));
        cache.refresh(Kind::HOST, &host("second", 12));
        assert!(cache.apply(&hosts, WatchEvent::Applied(host("first", 10))).is_empty());
        assert!(cache.apply(&hosts, WatchEvent::Deleted(host("first", 11))).is_empty());
        assert_eq!(cached_version(&cache), Some("12"));
    }

    #[test]
    fn a_new_list_is_believed_even_if_its_versions_are_lower() {
        let (mut cache, hosts) = (Cache::default(), Selection::all(Kind::HOST));
        cache.apply(&hosts, WatchEvent::Applied(host("first", 90)));
        assert_eq!(cache.apply(&hosts, WatchEvent::Listed(vec![host("first", 7)])).len(), 1);
        assert_eq!(cached_version(&cache), Some("7"));
    }

    #[test]
    fn a_late_reply_does_not_bring_back_a_deleted_object() {
        let (mut cache, hosts) = (Cache::default(), Selection::all(Kind::HOST));
        cache.apply(&hosts, WatchEvent::Applied(host("first", 1)));
        cache.apply(&hosts, WatchEvent::Listed(Vec::new()));
        cache.refresh(Kind::HOST, &host("first", 2));
        assert_eq!(cached_version(&cache), None);
    }
}
