//! The program's watches. The runner says when their frames go through.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use bytes::Bytes;
use pyrite_operator::seam::{Key, Kind};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::cluster::{Change, Embedded, items};

/// How long a frame may take to follow its write.
const LONGEST_LAG: Duration = Duration::from_secs(2);

pub struct Frame {
    line: Bytes,
    head: Head,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    r#type: String,
    object: Subject,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    uid: String,
    resource_version: String,
}

impl Frame {
    pub fn new(line: Bytes) -> Self {
        Self { head: serde_json::from_slice(&line).unwrap_or_default(), line }
    }
}

pub struct Watch {
    pub kind: Option<Kind>,
    /// Empty for all of them.
    namespace: String,
    /// It is sent every object of its kind there, and all of each.
    is_whole: bool,
    held: Vec<Frame>,
    out: mpsc::UnboundedSender<Bytes>,
    /// The newest version that has come, and one that is still to come, with since when.
    latest: u64,
    owed: Option<(u64, Instant)>,
    is_padded: bool,
    /// The API server has closed it.
    pub is_over: bool,
}

fn version(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"].as_str().and_then(|it| it.parse().ok()).unwrap_or(0)
}

fn line(what: &str, object: &Value) -> String {
    format!("{}\n", json!({"type": what, "object": object}))
}

/// A Secret that the host owns. A change to it has the host reconciled.
fn decoy(host: &Value, version: &str) -> Value {
    let (Key { namespace, name }, uid) = (Key::of(host), &host["metadata"]["uid"]);
    let Kind { api_version, name: kind, .. } = Kind::HOST;
    let metadata = json!({
        "namespace": namespace, "name": format!("pyrite-nudge-{name}"), "uid": uid,
        "resourceVersion": version, "labels": {"environment.metal3.io": "baremetal"},
        "ownerReferences": [{"apiVersion": api_version, "kind": kind, "name": name, "uid": uid}],
    });
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})
}

/// A host's resource is reconciled when its generation or its owners change. Of those, this changes
/// what would not reach its status if it were read before the true object follows.
fn stirred(kind: Kind, object: &Value) -> Value {
    let mut stirred = object.clone();
    let (metadata, owners) =
        (&mut stirred["metadata"], items(&object["metadata"]["ownerReferences"]));
    metadata["resourceVersion"] = format!("0{}", version(object)).into();
    match kind {
        Kind::FIRMWARE_SETTINGS | Kind::FIRMWARE_COMPONENTS => {
            metadata["ownerReferences"] = [owners, owners].concat().into();
        }
        _ => metadata["generation"] = 0.into(),
    }
    stirred
}

impl Watch {
    pub fn new(
        (kind, namespace): (Option<Kind>, String),
        is_whole: bool,
        since: u64,
        out: mpsc::UnboundedSender<Bytes>,
    ) -> Self {
        let (held, owed, is_padded, is_over) = Default::default();
        Self { kind, namespace, is_whole, held, out, latest: since, owed, is_padded, is_over }
    }

    pub fn hold(&mut self, frame: Frame) {
        let version = frame.head.object.metadata.resource_version.parse();
        self.latest = self.latest.max(version.unwrap_or(0));
        self.held.push(frame);
    }

    pub fn has_frames(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn is_closed(&self) -> bool {
        self.out.is_closed() || self.is_over && self.held.is_empty()
    }

    fn covers(&self, kind: Kind, key: &Key) -> bool {
        self.is_whole
            && self.kind == Some(kind)
            && (self.namespace.is_empty() || self.namespace == key.namespace)
    }

    pub fn expect(&mut self, Change { kind, key, old, new }: &Change) {
        let version = new.as_deref().map(version).or(old.as_deref().map(|it| version(it) + 1));
        if self.covers(*kind, key) {
            self.owed = version.map(|it| (it, Instant::now()));
        }
    }

    /// Whether a frame may be on its way from the API server.
    pub fn lags(&self) -> bool {
        !self.is_over
            && self.owed.is_some_and(|(owed, at)| owed > self.latest && at.elapsed() < LONGEST_LAG)
    }

    /// Of several changes to one object only the last is sent, as after a new list. Otherwise the
    /// program might or might not act between them, and no run could be repeated.
    pub fn deliver(&mut self) {
        let (mut later, mut lines) = (BTreeSet::new(), Vec::new());
        for Frame { line, head } in self.held.drain(..).rev() {
            if later.insert(head.object.metadata.uid) || head.r#type != "MODIFIED" {
                lines.push(line);
            }
        }
        lines.reverse();
        self.send(lines.concat());
    }

    pub fn expire(&mut self) {
        let gone = json!({
            "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure",
            "code": 410, "reason": "Expired", "message": "too old resource version",
        });
        self.send(line("ERROR", &gone));
    }

    /// Wakes baremetal-operator for each object of `kind` that `is_due`. False if there is none.
    /// The frames are made up, and the cluster knows nothing of them.
    pub fn nudge(
        &mut self,
        cluster: &Embedded,
        kind: Kind,
        is_due: impl Fn(&Value) -> bool,
    ) -> bool {
        let carrier = if kind == Kind::HOST { Kind::SECRET } else { kind };
        let is_in_step = kind == Kind::HOST || self.is_whole && self.held.is_empty();
        if self.kind != Some(carrier) || !is_in_step {
            return false;
        }
        let is_here =
            |it: &Value| self.namespace.is_empty() || it["metadata"]["namespace"] == self.namespace;
        let due: Vec<_> = cluster.list(kind).filter(|it| is_here(it) && is_due(it)).collect();
        // An informer may pass over a frame whose version it has seen. A zero in front is the same number.
        self.is_padded ^= true;
        let latest = format!("{}{}", if self.is_padded { "0" } else { "" }, self.latest);
        let frames = due.iter().flat_map(|it| match kind {
            Kind::HOST => vec![decoy(it, &latest)],
            _ => vec![stirred(kind, it), Value::clone(it)],
        });
        self.send(frames.map(|it| line("MODIFIED", &it)).collect::<String>());
        !due.is_empty()
    }

    fn send(&self, lines: impl Into<Bytes>) {
        let lines: Bytes = lines.into();
        if !lines.is_empty() {
            // It fails if the program has gone.
            let _ = self.out.send(lines);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_that_a_later_one_has_overtaken_is_left_out() {
        let frame = |(what, uid, version): (&str, &str, &str)| {
            line(what, &json!({"metadata": {"uid": uid, "resourceVersion": version}}))
        };
        let frames = [
            ("ADDED", "a", "1"),
            ("MODIFIED", "a", "2"),
            ("MODIFIED", "b", "3"),
            ("MODIFIED", "a", "4"),
            ("MODIFIED", "c", "5"),
            ("DELETED", "c", "6"),
        ];
        let (out, mut sent) = mpsc::unbounded_channel();
        let mut watch = Watch::new((None, String::new()), true, 0, out);
        frames.into_iter().for_each(|it| watch.hold(Frame::new(frame(it).into())));
        assert!(sent.try_recv().is_err());
        watch.deliver();
        assert_eq!(sent.try_recv().unwrap(), [0, 2, 3, 5].map(|it| frame(frames[it])).concat());
    }
}
