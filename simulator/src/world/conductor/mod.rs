//! The conductor. A request becomes a plan of small operations, which run up to the next one that
//! takes time; its timer then carries the plan on. Rules are applied whenever time is spent.

mod endings;
mod inspection;
mod orders;
mod plans;
mod power;
mod validate;

use std::collections::VecDeque;

use pyrite_api_spec::admin::{BootSource, Event, Power, RuleId, When};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger};

pub use orders::Order;
use plans::{Chore, Flow};
use power::Switch;

use super::World;
use super::agenda::{Job, Lane, Owner};
use super::journal::Shelf;
use super::node::CONDUCTOR;
use super::rules::{Action, Armed, Reach};
use super::settings::Phase;
use super::steps::{self, Place, Step};
use crate::resource::{Id, timestamp};

#[derive(Clone, Debug)]
enum Op {
    Spend(Spending),
    Fire(Trigger),
    Unlock,
    /// Leave a wait state, as soon as Ironic may.
    Resume,
    /// Boot the agent, unless it is up.
    NeedAgent,
    /// Wait for the first heartbeat of the agent that inspection left running.
    NeedHeartbeat,
    AgentCallsIn,
    AutomatedClean,
    BeginStep(Box<Step>),
    FinishStep,
    Switch(Switch),
    Switched(Switch),
    Do(Chore),
    Succeed,
    Fail(String),
}

/// What time is spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spending {
    On(Phase),
    Step,
    Switching(Power),
}

/// A rule has one chance at each visit to a state, each step and each change of power.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    State,
    Step,
    Switch,
}

#[derive(Default)]
pub struct Work {
    plan: VecDeque<Op>,
    pub step: Option<Step>,
    spending: Option<Spending>,
    unlocked: bool,
    /// The rules that have had their chance.
    met: Vec<(RuleId, Visit)>,
    /// Why a rule will fail it when its time is spent.
    doom: Option<String>,
    abort_after_step: bool,
}

enum Progress {
    CarryOn,
    Wait,
}

impl Work {
    fn first(&mut self, ops: Vec<Op>) {
        ops.into_iter().rev().for_each(|op| self.plan.push_front(op));
    }

    fn leave(&mut self, visit: Visit) {
        self.met.retain(|met| met.1 != visit);
    }
}

impl World {
    fn work(&mut self, job: Job) -> &mut Work {
        self.nodes[job.node].work_mut(job.lane).get_or_insert_default()
    }

    /// Locks the node for a new plan, in place of any that the lane had.
    fn begin(&mut self, job: Job, plan: Vec<Op>) {
        *self.work(job) = Work { plan: plan.into(), ..Work::default() };
        self.show_lock(job.node);
        self.agenda.start(Owner::Work(job), std::time::Duration::ZERO);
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

    fn perform(&mut self, job: Job, op: Op) -> Result<Progress, String> {
        let id = job.node;
        match op {
            Op::Spend(spending) => return Ok(self.spend(job, spending)),
            Op::Fire(trigger) => self.fire(id, trigger),
            Op::Unlock => self.work(job).unlocked = true,
            Op::Resume => return Ok(self.resume_work(job)),
            Op::NeedAgent if self.has_agent(id) => {}
            Op::NeedAgent => {
                self.check_agent_image(id)?;
                self.work(job).first(plans::boot_agent(Vec::new()));
            }
            Op::NeedHeartbeat => {
                if std::mem::take(&mut self.nodes[id].awaits_heartbeat) && self.has_agent(id) {
                    self.work(job).first(plans::await_heartbeat());
                }
            }
            Op::AgentCallsIn => {
                let machine = &self.servers[self.nodes[id].server];
                match machine.shown.booted_from {
                    Some(BootSource::Agent) => self.nodes[id].agent = Some(machine.boots),
                    _ => self.work(job).plan = plans::time_out().into(),
                }
            }
            Op::AutomatedClean => {
                let plan = self.automated_clean(id);
                self.work(job).first(plan);
            }
            Op::BeginStep(step) => self.begin_step(job, *step),
            Op::FinishStep => match self.work(job).step.clone() {
                Some(step) if step.place != Place::Agent || self.has_agent(id) => {
                    self.finish_effect(id, &step)?;
                }
                _ => self.work(job).plan = plans::time_out().into(),
            },
            Op::Switch(switch) => self.switch(job, switch)?,
            Op::Switched(switch) => self.switched(job, switch)?,
            Op::Do(chore) => self.do_chore(id, chore)?,
            Op::Succeed => self.succeed(job),
            Op::Fail(reason) => return Err(reason),
        }
        Ok(Progress::CarryOn)
    }

    fn spend(&mut self, job: Job, spending: Spending) -> Progress {
        let node = &self.nodes[job.node];
        let (settings, chance) = (&self.settings, &mut self.servers[node.server].chance);
        let span = match (spending, node.work(job.lane).and_then(|work| work.step.as_ref())) {
            (Spending::On(phase), _) => phase.duration(settings, chance),
            (Spending::Switching(_), _) => Phase::Power.duration(settings, chance),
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
        self.agenda.start(Owner::Work(job), span);
        self.apply_rules(job);
        Progress::Wait
    }

    /// Gives every rule that matches where the work stands its chance.
    pub(super) fn apply_rules(&mut self, job: Job) {
        if self.rules.is_empty() {
            return;
        }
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

    fn resume_work(&mut self, job: Job) -> Progress {
        let node = &self.nodes[job.node];
        let ignores_agent = node.in_maintenance() && node.state() != ProvisionState::InspectWait;
        if ignores_agent || node.work(Lane::Power).is_some() || self.is_down() {
            // Without a timer it stays here until `reconsider` finds it.
            self.work(job).plan.push_front(Op::Resume);
            return Progress::Wait;
        }
        if self.work(job).abort_after_step {
            self.abort_after_step(job.node);
        } else {
            self.work(job).unlocked = false;
            self.fire(job.node, Trigger::Resume);
        }
        Progress::CarryOn
    }

    /// Looks again at a node whose maintenance, lock or BMC may have changed.
    pub fn reconsider(&mut self, node: Id) {
        let owner = Owner::Work(Job { node, lane: Lane::Provision });
        if self.nodes[node].work(Lane::Provision).is_some() && !self.agenda.has(owner) {
            self.agenda.start(owner, std::time::Duration::ZERO);
        }
        self.watch_power(node);
    }

    fn begin_step(&mut self, job: Job, step: Step) {
        self.note(job.node, Event::Step { step: step.full_name() });
        self.nodes[job.node].awaits_heartbeat = false;
        self.start_effect(job.node, &step);
        let plan = self.plan_step(job.node, &step);
        self.show_step(job.node, Some(&step));
        let work = self.work(job);
        work.leave(Visit::Step);
        work.step = Some(step);
        work.first(plan);
    }

    fn show_step(&mut self, id: Id, step: Option<&Step>) {
        let node = &mut self.nodes[id];
        match (Flow::of(node.state()).and_then(Flow::step_field), step) {
            (Some(field), Some(step)) => node.record.set(field, step.to_json()),
            (Some(field), None) => node.record.clear(field),
            (None, _) => {}
        }
    }

    fn show_lock(&mut self, id: Id) {
        let now = self.now();
        let node = &mut self.nodes[id];
        let locks = |lane| node.work(lane).is_some_and(|work| !work.unlocked);
        let locked = locks(Lane::Provision) || locks(Lane::Power);
        node.record.set(F::Reservation, locked.then_some(CONDUCTOR));
        node.record.touch(now);
    }

    /// Makes the transition that the table has for `trigger`.
    fn fire(&mut self, id: Id, trigger: Trigger) {
        let now = self.now();
        let node = &mut self.nodes[id];
        let from = node.state();
        let Some(to) = from.after(trigger) else { return };
        if to.goal().is_none() || Flow::of(from) != Flow::of(to) {
            node.record.set(F::TargetProvisionState, to.goal().map(<&str>::from));
        }
        node.record.set(F::ProvisionState, <&str>::from(to));
        node.record.set(F::ProvisionUpdatedAt, timestamp(now));
        node.record.touch(now);
        if let Some(work) = node.work_mut(Lane::Provision) {
            work.leave(Visit::State);
        }
        self.note(id, Event::Transition { from, to });
    }

    fn end(&mut self, job: Job) {
        let node = &mut self.nodes[job.node];
        *node.work_mut(job.lane) = None;
        if node.work(Lane::Power).is_none() {
            node.record.clear(F::TargetPowerState);
        }
        self.reconsider(job.node);
    }

    /// Whether the agent that Ironic knows is still running.
    fn has_agent(&self, id: Id) -> bool {
        let (node, machine) = (&self.nodes[id], &self.servers[self.nodes[id].server]);
        node.agent == Some(machine.boots) && machine.shown.booted_from == Some(BootSource::Agent)
    }
}

fn visit(when: &When) -> Visit {
    match (when.power, &when.step) {
        (Some(_), _) => Visit::Switch,
        (None, Some(_)) => Visit::Step,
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
