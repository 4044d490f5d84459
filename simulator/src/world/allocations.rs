//! Finding a node for an allocation, and letting it go again.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::fields::{AllocationField as F, NodeField};

use super::agenda::Owner;
use super::chance::Chance;
use super::settings::Phase;
use super::{Node, Stored, World};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Record};

/// Whether the node is of the kind that the allocation asks for.
fn suits(allocation: &Record<F>, node: &Node) -> bool {
    let class = allocation.text(F::ResourceClass).filter(|class| !class.is_empty());
    let mut candidates = allocation.words(F::CandidateNodes).peekable();
    class.is_none_or(|class| node.record[NodeField::ResourceClass] == class)
        && allocation.words(F::Traits).all(|name| node.has_trait(name))
        && (candidates.peek().is_none() || candidates.any(|uuid| uuid == node.record.uuid()))
}

fn is_free_for(allocation: &Record<F>, node: &Node) -> bool {
    let projects = [NodeField::Owner, NodeField::Lessee].map(|field| node.record.text(field));
    let owner = allocation.text(F::Owner).filter(|owner| !owner.is_empty());
    node.state() == ProvisionState::Available
        && !node.in_maintenance()
        && !node.record[NodeField::PowerState].is_null()
        && node.record[NodeField::InstanceUuid].is_null()
        && node.record[NodeField::ParentNode].is_null()
        && (owner.is_none() || projects.contains(&owner))
}

impl World {
    fn chance_of(&self, allocation: Id) -> Chance {
        Chance::new(self.seed, self.tables.allocations[allocation].uuid())
    }

    /// Stores an allocation. One that names its node takes it now; any other gets one soon.
    pub(super) fn add_allocation(&mut self, record: Record<F>) -> Refusable<Id> {
        let deployed = record.text(F::Node).and_then(|uuid| self.find_node(uuid));
        let id = self.add_record(record)?;
        if let Some(node) = deployed {
            // As in Ironic, a refused allocation stays, and shows the error.
            self.backfill(id, node).inspect_err(|why| self.fail_allocation(id, &why.sentence))?;
        } else {
            let span = Phase::Conductor.duration(&self.settings, &mut self.chance_of(id));
            self.agenda.start(Owner::Allocation(id), span);
        }
        Ok(id)
    }

    fn backfill(&mut self, id: Id, node: Id) -> Refusable {
        self.lock_briefly(node)?;
        let (allocation, found) = (&self.tables.allocations[id], &self.nodes[node]);
        if found.state() != ProvisionState::Active || !suits(allocation, found) {
            return Err(Refusal::invalid(format!(
                "Node {} must be active, and match the resource class, traits and candidates.",
                found.uuid
            )));
        }
        self.bind(id, node)
    }

    pub(super) fn allocate(&mut self, id: Id) {
        let allocation = &self.tables.allocations[id];
        let fits = |id: &Id| {
            is_free_for(allocation, &self.nodes[*id]) && suits(allocation, &self.nodes[*id])
        };
        let namesake = allocation.text(F::Name).and_then(|it| self.nodes.find(NodeField::Name, it));
        let named = allocation.words(F::CandidateNodes).filter_map(|uuid| self.find_node(uuid));
        let (mut chance, named, rows) =
            (self.chance_of(id), Vec::from_iter(named), self.nodes.rows());
        let mut draw = |count: u64| (chance.fraction() * count as f64) as u64;
        let chosen = namesake.filter(fits).or_else(|| match named.is_empty() {
            // The first that fits from a random place on, since listing all that do takes long.
            true => {
                let start = 1 + draw(rows.keys().next_back().copied().unwrap_or(0));
                rows.range(start..).chain(rows.range(..start)).map(|(&id, _)| id).find(fits)
            }
            false => {
                let (before, after) = named.split_at(draw(named.len() as u64) as usize);
                after.iter().chain(before).copied().find(fits)
            }
        });
        let outcome = match chosen {
            Some(node) => self.bind(id, node).map_err(|why| why.sentence),
            None if allocation.words(F::Traits).next().is_some() => {
                Err("no suitable nodes have the requested traits and resource class".to_owned())
            }
            None => Err(format!(
                "no available nodes match the resource class {}",
                allocation.text(F::ResourceClass).unwrap_or_default()
            )),
        };
        if let Err(reason) = outcome {
            self.fail_allocation(id, &reason);
        }
    }

    fn bind(&mut self, id: Id, node: Id) -> Refusable {
        let allocation = &self.tables.allocations[id];
        let mut record = self.nodes[node].record.clone();
        if record[NodeField::InstanceUuid] != allocation.uuid() {
            self.nodes[node].check_no_instance()?;
        }
        record.set(NodeField::InstanceUuid, allocation.uuid());
        record.set(NodeField::AllocationUuid, allocation.uuid());
        record[NodeField::InstanceInfo]["traits"] = allocation[F::Traits].clone();
        let (uuid, now) = (record.uuid().to_owned(), self.now());
        NodeField::replace(self, node, record)?;
        self.tables.allocations.update(id, |allocation| {
            allocation.set(F::NodeUuid, uuid);
            allocation.set(F::State, "active");
            allocation.touch(now);
        });
        Ok(())
    }

    fn fail_allocation(&mut self, id: Id, reason: &str) {
        let now = self.now();
        let allocation = &mut self.tables.allocations[id];
        allocation.set(F::State, "error");
        allocation.set(F::LastError, reason);
        allocation.touch(now);
    }

    pub(super) fn remove_allocation(&mut self, id: Id) {
        self.agenda.cancel(Owner::Allocation(id));
        let Some(allocation) = self.tables.allocations.remove(id) else { return };
        if let Some(node) = allocation.text(F::NodeUuid).and_then(|uuid| self.find_node(uuid)) {
            self.nodes.update(node, |record| {
                record.clear(NodeField::AllocationUuid);
                record.clear(NodeField::InstanceUuid);
            });
        }
    }

    pub fn allocation_of(&self, node: Id) -> Option<Id> {
        self.tables.allocations.find(F::NodeUuid, self.nodes[node].record.uuid())
    }
}
