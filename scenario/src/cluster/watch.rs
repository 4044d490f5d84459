//! Watches, which may lag as far behind the cluster as their owner likes.

use pyrite_operator::seam::{Object, Selection, WatchEvent};
use serde_json::Value;

use super::{Change, Embedded, version_of_change};

/// A cursor into the history of one [`Embedded`] cluster.
#[derive(Clone)]
pub struct Watch {
    selection: Selection,
    /// The first change that has not been heard of. `None` until the selection is listed.
    cursor: Option<usize>,
}

impl Watch {
    pub fn new(selection: Selection) -> Self {
        Self { selection, cursor: None }
    }

    /// Whether [`Watch::next`] has an event.
    pub fn is_ready(&mut self, cluster: &Embedded) -> bool {
        let Some(mut cursor) = self.cursor else { return true };
        while cluster.history.get(cursor).is_some_and(|change| !self.concerns(change)) {
            cursor += 1;
        }
        self.cursor = Some(cursor);
        cursor < cluster.history.len()
    }

    pub fn next(&mut self, cluster: &Embedded) -> Option<WatchEvent> {
        if !self.is_ready(cluster) {
            return None;
        }
        let Some(cursor) = self.cursor else {
            self.cursor = Some(cluster.history.len());
            let selected = cluster.list(self.selection.kind).filter(|object| self.selects(object));
            return Some(WatchEvent::Listed(selected.cloned().collect()));
        };
        self.cursor = Some(cursor + 1);
        let Change { old, new, .. } = cluster.history.get(cursor)?;
        if let Some(new) = new.as_ref().filter(|new| self.selects(new)) {
            return Some(WatchEvent::Applied(new.clone()));
        }
        // As on a real server: the last state that was selected, under the version that ended it.
        let mut last = Value::clone(old.as_ref()?);
        last["metadata"]["resourceVersion"] = version_of_change(cursor);
        Some(WatchEvent::Deleted(Object::new(last)))
    }

    /// Drops what was not delivered. The next event lists the selection again.
    pub fn expire(&mut self) {
        self.cursor = None;
    }

    fn concerns(&self, change: &Change) -> bool {
        change.kind == self.selection.kind
            && change.new.iter().chain(&change.old).any(|object| self.selects(object))
    }

    fn selects(&self, object: &Object) -> bool {
        let Selection { namespace, label, .. } = &self.selection;
        namespace.as_ref().is_none_or(|namespace| object["metadata"]["namespace"] == **namespace)
            && label.is_none_or(|(key, value)| object["metadata"]["labels"][key] == value)
    }
}
