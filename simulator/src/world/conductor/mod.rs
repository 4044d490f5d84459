//! The conductor. A request becomes a plan of small operations, which run up to the next one that
//! takes time; its timer then carries the plan on. Rules are applied whenever time is spent.
//!
//! Like Ironic, it keeps an operation's steps and what it knows of the agent in the node's
//! `driver_internal_info`, where clients can see them.

mod agent;
mod callbacks;
mod capabilities;
mod cleaning;
mod deployment;
mod endings;
mod enrolment;
mod inspection;
mod instance;
mod notes;
mod orders;
mod plan;
mod power;
mod power_sync;
mod rescue;
mod servicing;
mod step_lists;
mod stepping;
mod tasks;
mod validate;

use std::collections::VecDeque;
use std::time::Duration;

use pyrite_api_spec::admin::{Event, RuleId, When};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};
use serde::{Deserialize, Serialize};

pub use callbacks::Heartbeat;
pub use orders::Order;
use plan::{Flow, LINGER, Op, Plan, Spending};
pub use power_sync::PowerWatch;

use super::World;
use super::agenda::{Job, Lane, Owner};
use super::journal::Shelf;
use super::rules::{Action, Armed, Reach};
use super::settings::Phase;
use super::steps::{self, Step};
use crate::resource::{Id, timestamp};

/// A rule has one chance at each operation, visit to a state, step or change of power.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Visit {
    Operation,
    State,
    Step,
    Switch,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Work {
    plan: VecDeque<Op>,
    pub step: Option<Step>,
    spending: Option<Spending>,
    unlocked: bool,
    /// The rules that have had their chance.
    met: Vec<(RuleId, Visit)>,
    /// Why a rule will fail it when its time is spent.
    doom: Option<String>,
    /// It tidies up after a failure or an abort, and goes on whatever else fails.
    winding_up: bool,
    /// What an inspection has found, until it is stored.
    findings: Option<Box<super::Findings>>,
}

enum Progress {
    CarryOn,
    Wait,
}

impl Work {
    fn first(&mut self, ops: Plan) {
        ops.into_iter().rev().for_each(|op| self.plan.push_front(op));
    }

    fn leave(&mut self, visit: Visit) {
        self.met.retain(|met| met.1 != visit);
    }
}

/// The job that changes a node's provision state.
fn operation(node: Id) -> Job {
    Job { node, lane: Lane::Provision }
}

impl World {
    fn work(&mut self, job: Job) -> &mut Work {
        self.nodes[job.node].work_mut(job.lane).get_or_insert_default()
    }

    /// Locks the node for a new plan, in place of any that the lane had.
    fn begin(&mut self, job: Job, mut plan: Plan) {
        plan.extend((job.lane == Lane::Provision).then_some(LINGER));
        *self.work(job) = Work { plan: plan.into(), ..Work::default() };
        self.show_lock(job.node);
        self.agenda.start(Owner::Work(job), Duration::ZERO);
    }

    /// Carries a plan on, now that its timer has run out.
    pub(super) fn run(&mut self, job: Job) {
        let work = self.work(job);
        work.spending = None;
        if let Some(reason) = work.doom.take() {
            self.fail(job, &reason);
        }
        loop {
            let Some(op) = self.work(job).plan.pop_front() else { break self.end(job) };
            match self.perform(job, op) {
                Ok(Progress::CarryOn) => {}
                Ok(Progress::Wait) => break,
                Err(reason) => self.fail(job, &reason),
            }
        }
        self.show_lock(job.node);
    }

    /// Carries a plan on whose agent has taken longer than Ironic waits.
    pub(super) fn run_overdue(&mut self, job: Job) {
        if !self.nodes[job.node].in_maintenance() {
            self.work(job).plan.push_front(Op::TimeOut);
        }
        self.run(job);
    }

    fn perform(&mut self, job: Job, op: Op) -> Result<Progress, String> {
        let id = job.node;
        match op {
            Op::Spend(spending) => return Ok(self.spend(job, spending)),
            // A transition that fails is no failure of the step.
            Op::Fire(trigger) => {
                self.fire(id, trigger).inspect_err(|_| self.work(job).step = None)?
            }
            Op::Unlock => self.work(job).unlocked = true,
            Op::Resume | Op::TimeOut if self.must_keep_waiting(id, &op) => {
                // Without a timer it stays here until `reconsider` finds it.
                self.work(job).plan.push_front(op);
                return Ok(Progress::Wait);
            }
            Op::Resume => {
                self.work(job).unlocked = false;
                self.fire(id, Trigger::Resume)?;
            }
            Op::TimeOut => self.time_out(id)?,
            Op::Do(task) => {
                let plan = task.run(self, id)?;
                self.work(job).first(plan);
            }
            Op::Report { event_type, error } => self.report(id, &event_type, error),
            Op::SetError(error) => self.nodes[id].record.set(F::LastError, error),
            Op::Power(action) => self.change_power(job, action)?,
            Op::Switch(source) => self.switch(job, source),
            Op::Switched(source) => self.switched(id, source)?,
            Op::Powered(power) => self.nodes[id].show_power(power),
        }
        Ok(Progress::CarryOn)
    }

    fn must_keep_waiting(&self, id: Id, op: &Op) -> bool {
        let node = &self.nodes[id];
        let ignored = match op {
            Op::TimeOut => node.in_maintenance() || self.patience(id).is_none(),
            _ => node.in_maintenance() && node.state() != ProvisionState::InspectWait,
        };
        let is_unserved = self.is_down() || node.record[F::Conductor].is_null();
        ignored || node.work(Lane::Power).is_some() || is_unserved
    }

    fn spend(&mut self, job: Job, spending: Spending) -> Progress {
        let (node, patience) = (&self.nodes[job.node], self.patience(job.node));
        let (settings, chance) = (&self.settings, &mut self.servers[node.server].chance);
        let span = match (spending, node.work(job.lane).and_then(|work| work.step.as_ref())) {
            (Spending::On(phase), _) => phase.duration(settings, chance),
            (Spending::Switching(_), _) => Phase::Power.duration(settings, chance),
            (Spending::Silence, _) => patience.unwrap_or_default(),
            (Spending::Step, step) => {
                step.map(|step| step.duration(settings, chance)).unwrap_or_default()
            }
        };
        // Rules wait for the unlock, so that a node held in a wait state can be aborted.
        if spending != Spending::On(Phase::Unlock) {
            self.work(job).spending = Some(spending);
        } else if span.is_zero() {
            return Progress::CarryOn;
        }
        // An agent that is in a step sends heartbeats, and each starts the time-out afresh.
        let unheard = matches!(spending, Spending::On(Phase::AgentBoot | Phase::Inspect));
        self.agenda.start_limited(Owner::Work(job), span, patience.filter(|_| unheard));
        self.apply_rules(job);
        Progress::Wait
    }

    /// Gives every rule that matches where the work stands its chance.
    pub(super) fn apply_rules(&mut self, job: Job) {
        if self.rules.is_empty() {
            return;
        }
        let phase = self.phase_of(&self.nodes[job.node]);
        let node = &mut self.nodes[job.node];
        let (subject, state, server) = (node.subject(), node.state(), node.server);
        let Some(work) = node.work_mut(job.lane) else { return };
        let Some(spending) = work.spending else { return };
        let step = work.step.as_ref().map(Step::full_name);
        let owner = Owner::Work(job);
        let decided = work.doom.is_some() || self.agenda.is_paused(owner);
        let chance = Some(&mut self.servers[server].chance);
        let hits = self.rules.fire(&subject, decided, chance, |armed: &Armed| {
            let when = &armed.shown.rule.when;
            let met = (armed.shown.id, visit(when));
            let matches = matches!(armed.reach, Reach::Progress)
                // A client's change of power is no part of the state in which it happens.
                && (job.lane == Lane::Provision || when.power.is_some() || when.state.is_none() && when.phase.is_none())
                && (when.phase.is_none() || when.phase == phase)
                && stands_at(when, state, step.as_deref(), spending)
                && !work.met.contains(&met);
            work.met.extend(matches.then_some(met));
            matches
        });
        for hit in hits {
            self.note_hit(Shelf::Changes, &subject, &hit);
            match hit.action {
                Action::Hold(hold) => self.agenda.hold(owner, hit.rule, hold),
                Action::Fail(reason) => self.work(job).doom = Some(reason),
                Action::Spoil(_) => {}
            }
        }
    }

    /// Looks again at a node whose maintenance, lock or BMC may have changed.
    pub fn reconsider(&mut self, node: Id) {
        self.note_changes(node);
        let owner = Owner::Work(operation(node));
        if self.nodes[node].work(Lane::Provision).is_some() && !self.agenda.has(owner) {
            self.agenda.start(owner, Duration::ZERO);
        }
        self.watch_power(node);
    }

    fn show_lock(&mut self, id: Id) {
        let now = self.now();
        let node = &mut self.nodes[id];
        let locks = |lane| node.work(lane).is_some_and(|work| !work.unlocked);
        let locked = locks(Lane::Provision) || locks(Lane::Power);
        let holder = locked.then(|| node.record[F::Conductor].clone());
        node.record.set(F::Reservation, holder);
        node.record.touch(now);
    }

    /// Makes the transition that the table has for `trigger`.
    fn fire(&mut self, id: Id, trigger: Trigger) -> Result<(), String> {
        let (now, phase) = (self.now(), self.phase_of(&self.nodes[id]));
        let node = &mut self.nodes[id];
        let from = node.state();
        let to = from.after(trigger).ok_or_else(|| format!("it cannot go on from {from}"))?;
        if (from, trigger) == (ProvisionState::Manageable, Trigger::Ask(Verb::Clean)) {
            // A manual cleaning ends where it began.
            node.record.set(F::TargetProvisionState, <&str>::from(from));
        } else if to.goal().is_none() || Flow::of(from) != Flow::of(to) {
            node.record.set(F::TargetProvisionState, to.goal().map(<&str>::from));
        }
        if to == ProvisionState::Inspecting {
            node.record.set(F::InspectionStartedAt, timestamp(now));
            node.record.clear(F::InspectionFinishedAt);
        } else if Flow::of(from) == Some(Flow::Inspect) && from.is_transient() && !to.is_transient()
        {
            node.record.clear(F::InspectionStartedAt);
            node.record.set(F::InspectionFinishedAt, to.goal().is_none().then(|| timestamp(now)));
        }
        node.record.set(F::ProvisionState, <&str>::from(to));
        node.record.set(F::ProvisionUpdatedAt, timestamp(now));
        node.record.touch(now);
        if let Some(work) = node.work_mut(Lane::Provision) {
            work.leave(Visit::State);
        }
        self.note(id, Event::Transition { from, to });
        self.note_phase(id, phase);
        Ok(())
    }

    fn end(&mut self, job: Job) {
        let node = &mut self.nodes[job.node];
        *node.work_mut(job.lane) = None;
        if node.work(Lane::Power).is_none() {
            node.record.clear(F::TargetPowerState);
        }
        self.expect_agent_again(job.node);
        self.reconsider(job.node);
    }
}

fn visit(when: &When) -> Visit {
    match (when.power, &when.step) {
        (Some(_), _) => Visit::Switch,
        (None, Some(_)) => Visit::Step,
        (None, None) if when.phase.is_some() && when.state.is_none() => Visit::Operation,
        (None, None) => Visit::State,
    }
}

fn stands_at(when: &When, state: ProvisionState, step: Option<&str>, spending: Spending) -> bool {
    // A step is caught where its work is done, which for most is the wait state, unless the rule
    // says where else.
    let in_step = matches!(spending, Spending::Step | Spending::On(Phase::AgentBoot))
        || when.state.is_some()
        || when.power.is_some();
    let is_step = |given: &str| in_step && step.is_some_and(|step| steps::names(given, step));
    when.state.is_none_or(|wanted| wanted == state)
        && when.step.as_deref().is_none_or(is_step)
        && when.power.is_none_or(|power| spending == Spending::Switching(power))
}
