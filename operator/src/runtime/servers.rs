//! Which nodes lead to which server. The watcher does not list that, so it is learnt on the way.

use std::collections::{BTreeMap, BTreeSet};

use pyrite_provisioner::Server;
use uuid::Uuid;

#[derive(Default)]
pub struct Servers {
    of_node: BTreeMap<Uuid, Option<Server>>,
    nodes: BTreeSet<(Server, Uuid)>,
    /// The verified nodes whose server is yet to be read.
    unread: BTreeSet<Uuid>,
}

impl Servers {
    pub fn learn(&mut self, node: Uuid, server: Option<Server>) {
        if self.of_node.get(&node) != Some(&server) {
            self.forget(node);
            self.nodes.extend(server.clone().map(|server| (server, node)));
            self.of_node.insert(node, server);
        }
    }

    pub fn note_occupant(&mut self, node: Uuid) {
        if !self.of_node.contains_key(&node) {
            self.unread.insert(node);
        }
    }

    pub fn forget(&mut self, node: Uuid) {
        self.unread.remove(&node);
        if let Some(Some(server)) = self.of_node.remove(&node) {
            self.nodes.remove(&(server, node));
        }
    }

    pub fn are_known(&self) -> bool {
        self.unread.is_empty()
    }

    pub fn nodes_at<'a>(&'a self, server: &'a Server) -> impl Iterator<Item = Uuid> + 'a {
        let bmc = server.any_behind_its_bmc();
        let neighbours = self.nodes.range((bmc.clone(), Uuid::nil())..);
        let neighbours = neighbours.take_while(move |(it, _)| it.may_be(&bmc));
        neighbours.filter(|(it, _)| it.may_be(server)).map(|(_, node)| *node)
    }
}
