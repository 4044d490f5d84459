//! A server's place in the fleet. Most servers of fake hardware are never looked at, so each is
//! generated only then.

use std::sync::OnceLock;

use super::Machine;
use crate::message::Subject;

#[derive(Clone)]
pub struct Bay {
    /// How many nodes lead to it.
    pub nodes: usize,
    plan: Plan,
    machine: OnceLock<Box<Machine>>,
}

/// All that a server is generated from.
#[derive(Clone, Default)]
pub struct Plan {
    pub seed: u64,
    pub label: Box<str>,
    pub id: Box<str>,
    pub address: Option<Box<str>>,
    pub node: Subject,
}

impl Plan {
    fn generate(self) -> Box<Machine> {
        let mut machine = Machine::generate(
            self.seed,
            self.label.into(),
            self.id.into(),
            self.address.map(Into::into),
        );
        (machine.shown.node, machine.node_uuid) = (self.node.name, self.node.uuid);
        Box::new(machine)
    }
}

impl Bay {
    pub fn planned(plan: Plan) -> Self {
        Self { nodes: 0, plan, machine: OnceLock::new() }
    }

    pub fn holding(machine: Machine) -> Self {
        Self { machine: Box::new(machine).into(), ..Self::planned(Plan::default()) }
    }

    pub fn machine(&self) -> &Machine {
        self.machine.get_or_init(|| self.plan.clone().generate())
    }

    #[expect(clippy::expect_used, reason = "it is filled in the line before")]
    pub fn machine_mut(&mut self) -> &mut Machine {
        let plan = std::mem::take(&mut self.plan);
        self.machine.get_or_init(|| plan.generate());
        self.machine.get_mut().expect("it has just been generated")
    }

    /// Makes this its present node.
    pub fn claim(&mut self, node: Subject) {
        match self.machine.get_mut() {
            Some(machine) => (machine.shown.node, machine.node_uuid) = (node.name, node.uuid),
            None => self.plan.node = node,
        }
    }

    pub fn id(&self) -> &str {
        self.machine.get().map_or(&*self.plan.id, |machine| &machine.shown.id)
    }

    /// Its present or last node.
    pub fn node_uuid(&self) -> Option<uuid::Uuid> {
        self.machine.get().map_or(self.plan.node.uuid, |machine| machine.node_uuid)
    }
}
