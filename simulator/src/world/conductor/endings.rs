//! How operations end: in success, in failure, by an abort or by a restart.

use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};

use super::plans::{self, Chore, Flow, LINGER};
use super::{Op, Spending};
use crate::resource::{Id, timestamp};
use crate::world::World;
use crate::world::agenda::{Job, Lane, Owner};
use crate::world::settings::Phase;
use crate::world::steps::{Effect, Step};

fn operation(node: Id) -> Job {
    Job { node, lane: Lane::Provision }
}

impl World {
    pub(super) fn succeed(&mut self, job: Job) {
        self.clear_step(job.node);
        let now = self.now();
        let node = &mut self.nodes[job.node];
        let mut trigger = Trigger::Done;
        match Flow::of(node.state()) {
            Some(Flow::Inspect) => {
                node.record.clear(F::InspectionStartedAt);
                node.record.set(F::InspectionFinishedAt, timestamp(now));
            }
            Some(Flow::Clean) => {
                node.restore_deploy_interface();
                let target = node.record.parsed(F::TargetProvisionState);
                if target == Some(ProvisionState::Manageable) || node.record.flag(F::Retired) {
                    trigger = Trigger::Ask(Verb::Manage);
                }
            }
            _ => {}
        }
        self.fire(job.node, trigger);
    }

    pub(super) fn clear_step(&mut self, id: Id) {
        self.show_step(id, None);
        self.work(operation(id)).step = None;
    }

    /// Ends the operation as Ironic does when something goes wrong in it.
    pub(super) fn fail(&mut self, job: Job, reason: &str) {
        let id = job.node;
        if job.lane == Lane::Power {
            let record = &mut self.nodes[id].record;
            let target = record.text(F::TargetPowerState).unwrap_or_default();
            let error = format!("Failed to change power state to '{target}': {reason}");
            record.set(F::LastError, error);
            return self.work(job).plan.clear();
        }
        let state = self.nodes[id].state();
        self.nodes[id].record.clear(F::TargetPowerState);
        let Some(flow) = Flow::of(state).filter(|_| state.is_transient()) else {
            // Tidying up after an ending can only fail at the BMC, and goes on without it.
            return self.work(job).plan.retain(|op| !matches!(op, Op::Switch(_) | Op::Switched(_)));
        };
        let step = self.work(job).step.as_ref().map(Step::full_name);
        let error = match &step {
            Some(step) => format!("The {flow} step {step} failed: {reason}"),
            None => format!("Failed to {flow} the node: {reason}"),
        };
        self.interrupt_write(self.nodes[id].server);
        self.enter_failure(id, Trigger::Fail, Some(&error));
        let node = &mut self.nodes[id];
        let mut tidy = Vec::new();
        match flow {
            Flow::Clean if step.is_some() => node.set_fault("clean failure", &error),
            Flow::Deploy if node.uses_virtual_media() => {
                // Ironic loses the message when it powers off to eject the agent's ISO.
                tidy = plans::power_off(node);
                let lost = step.is_some() && !tidy.is_empty();
                tidy.extend(lost.then_some(Op::Do(Chore::SetError(None))));
            }
            _ => {}
        }
        if flow != Flow::Service {
            self.show_step(id, None);
        }
        self.tidy_up(id, tidy);
    }

    /// What every failure and abort has in common.
    fn enter_failure(&mut self, id: Id, trigger: Trigger, error: Option<&str>) {
        let node = &mut self.nodes[id];
        match Flow::of(node.state()) {
            Some(Flow::Inspect) => node.record.clear(F::InspectionStartedAt),
            Some(Flow::Adopt) => {
                node.record.clear(F::PowerState);
                node.restore_deploy_interface();
            }
            Some(Flow::Clean) => node.restore_deploy_interface(),
            _ => {}
        }
        node.record.set(F::LastError, error);
        node.agent = None;
        self.fire(id, trigger);
    }

    /// Replaces the rest of the plan, under the lock.
    fn tidy_up(&mut self, id: Id, plan: Vec<Op>) {
        *self.work(operation(id)) = super::Work::default();
        self.work(operation(id)).plan = [plan, vec![LINGER]].concat().into();
    }

    /// Accepts `abort` for an unlocked node in a state that allows it.
    pub(super) fn abort(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        let field = Flow::of(node.state()).and_then(Flow::step_field);
        if let Some(work) = node.work_mut(Lane::Provision)
            && work.step.as_ref().is_some_and(|step| !step.abortable)
            && let Some(field) = field
        {
            work.abort_after_step = true;
            node.record[field]["abort_after"] = true.into();
            return;
        }
        let step = node.work(Lane::Provision).and_then(|work| work.step.clone());
        self.abandon_work(id);
        let plan = self.enter_abort(id, step.as_ref());
        self.begin(operation(id), [plan, vec![LINGER]].concat());
    }

    /// Performs an abort that had to wait for its step to end.
    pub(super) fn abort_after_step(&mut self, id: Id) {
        let step = self.work(operation(id)).step.take();
        let plan = if self.nodes[id].state() == ProvisionState::ServiceWait {
            let error = "Failed to tear down service after the operation was aborted";
            self.enter_failure(id, Trigger::Ask(Verb::Abort), Some(error));
            self.nodes[id].set_fault("service failure", error);
            plans::power_off(&self.nodes[id])
        } else {
            self.enter_abort(id, step.as_ref())
        };
        self.tidy_up(id, plan);
    }

    /// Makes the transition of an abort, and returns what is left to do.
    fn enter_abort(&mut self, id: Id, step: Option<&Step>) -> Vec<Op> {
        let abort = Trigger::Ask(Verb::Abort);
        let (node, flow) = (&self.nodes[id], Flow::of(self.nodes[id].state()));
        let during = step.map(|step| format!(" in step {}", step.full_name())).unwrap_or_default();
        let error = match flow {
            Some(Flow::Inspect) | None => "Inspection was aborted by request".to_owned(),
            Some(flow) => format!("By request, the {flow} operation was aborted{during}"),
        };
        let pause = vec![Op::Spend(Spending::On(Phase::Abort))];
        let report = vec![Op::Do(Chore::ClearStep), Op::Do(Chore::SetError(Some(error.clone())))];
        let (error_at_once, plan) = match flow {
            Some(Flow::Clean) => (true, [plans::power_off(node), report].concat()),
            Some(Flow::Deploy) if node.uses_virtual_media() => {
                (false, [pause, plans::power_off(node), report].concat())
            }
            Some(Flow::Deploy) => (false, [pause, report].concat()),
            Some(Flow::Service) => {
                let back = plans::reboot(self.own_boot_source(node.server));
                (false, [pause, if node.is_fake() { Vec::new() } else { back }, report].concat())
            }
            _ => (true, Vec::new()),
        };
        if flow == Some(Flow::Service) {
            self.show_step(id, None);
            self.fire(id, Trigger::Fail);
        }
        self.enter_failure(id, abort, error_at_once.then_some(&error));
        plan
    }

    /// Drops the operation on a node. An image write is the agent's, and goes on.
    pub(in crate::world) fn abandon_work(&mut self, id: Id) {
        let (owner, server) = (Owner::Work(operation(id)), self.nodes[id].server);
        if let Some(work) = self.nodes[id].work_mut(Lane::Provision).take()
            && work.step.is_some_and(|step| step.effect == Effect::Write)
            && self.servers[server].write.is_some()
        {
            if work.doom.is_some() {
                self.interrupt_write(server);
            } else {
                self.agenda.hand_over(owner, Owner::Write(server));
            }
        }
        self.agenda.cancel(owner);
    }

    /// Fails what the conductor was doing to a node when it stopped. Wait states carry on.
    pub(in crate::world) fn fail_by_restart(&mut self, job: Job) {
        let (id, state) = (job.node, self.nodes[job.node].state());
        let error = "The operation failed because the conductor restarted while it held the node";
        match job.lane {
            Lane::Provision if state.awaits_server() => return,
            Lane::Provision if state.is_transient() => {
                self.abandon_work(id);
                self.enter_failure(id, Trigger::Fail, Some(error));
            }
            Lane::Provision => {}
            Lane::Power => self.nodes[id].record.set(F::LastError, error),
        }
        self.agenda.cancel(Owner::Work(job));
        self.end(job);
        self.show_lock(id);
    }
}
