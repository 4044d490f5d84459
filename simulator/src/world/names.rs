//! The names that nodes have given up, by which tests still ask after them.

use std::collections::BTreeSet;

use pyrite_api_spec::fields::NodeField as F;
use uuid::Uuid;

use super::World;
use crate::resource::{Id, Lookup};

#[derive(Clone, Default)]
pub struct FormerNames {
    /// The nodes that have had each name.
    pub(super) bearers: Lookup<String, BTreeSet<Uuid>>,
    /// The last name that each node had.
    pub(super) last: Lookup<Uuid, String>,
}

impl FormerNames {
    pub fn forget(&mut self, uuid: Uuid) {
        let Some(name) = self.last.remove(&uuid) else { return };
        if self.bearers.get_mut(&name).is_some_and(|all| all.remove(&uuid) && all.is_empty()) {
            self.bearers.remove(&name);
        }
    }
}

impl World {
    /// Takes note of a name that a node had until now.
    pub(super) fn retire_name(&mut self, id: Id, name: Option<String>) {
        let (Some(name), node) = (name, &self.nodes[id]) else { return };
        self.former_names.bearers.entry(name.clone()).or_default().insert(node.uuid);
        self.former_names.last.insert(node.uuid, name.clone());
        self.servers.by_node.insert(name, node.server);
    }

    /// The node that a name or UUID stands for, and those that have had the name before.
    pub(super) fn bearers(&self, ident: &str) -> (Option<Uuid>, &BTreeSet<Uuid>) {
        const NONE: &BTreeSet<Uuid> = &BTreeSet::new();
        let named = || Some(self.nodes[self.nodes.find(F::Name, ident)?].uuid);
        let present = Uuid::try_parse(ident).ok().or_else(named);
        (present, self.former_names.bearers.get(ident).unwrap_or(NONE))
    }

    /// What the node is called, or was when it last had a name.
    pub fn last_name(&self, uuid: Uuid) -> Option<&str> {
        let mut text = Uuid::encode_buffer();
        let present = self.nodes.find(F::Uuid, uuid.hyphenated().encode_lower(&mut text));
        let former = || self.former_names.last.get(&uuid).map(String::as_str);
        present.and_then(|id| self.nodes[id].name()).or_else(former)
    }
}
