//! How operations end badly: in a failure or a time-out, by an abort or by a restart.

use std::time::Duration;

use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};

use super::plan::{FAIL, Flow, LINGER, Op, Plan};
use super::step_lists::Stepped;
use super::tasks::Task;
use super::{Work, operation};
use crate::resource::Id;
use crate::world::World;
use crate::world::agenda::{Job, Lane, Owner};
use crate::world::node::Node;
use crate::world::steps::{Effect, Step};

/// The type of a history event that Ironic gives none.
const UNTYPED: &str = "UNKNOWN";

impl Node {
    /// A failure in a step needs a person, unlike one before the first.
    pub(super) fn fault_if_in_step(&mut self, flow: Stepped, fault: &str, error: &str) {
        if self.shown_step(flow).is_some() {
            let reason = self.record.text(F::MaintenanceReason).filter(|reason| !reason.is_empty());
            let reason = reason.unwrap_or(error).to_owned();
            self.set_fault(fault, &reason);
        }
    }
}

impl World {
    /// Ends the work as Ironic does when something goes wrong in it.
    pub(super) fn fail(&mut self, job: Job, reason: &str) {
        let (id, state) = (job.node, self.nodes[job.node].state());
        if let Some(target) = self.nodes[id].record[F::TargetPowerState].take().as_str() {
            let error = format!("Failed to change power state to '{target}': {reason}");
            self.report(id, UNTYPED, error);
        }
        let work = self.work(job);
        if job.lane == Lane::Power {
            return work.plan.clear();
        }
        let Some(flow) = Flow::of(state).filter(|_| !work.winding_up) else {
            // It can only have failed at the BMC, and goes on without that change of power.
            let is_part =
                |op: &mut Op| matches!(op, Op::Switch(_) | Op::Switched(_) | Op::Powered(_));
            while work.plan.pop_front_if(is_part).is_some() {}
            return;
        };
        let (step, was_waiting) = (work.step.take(), work.unlocked);
        let error = match &step {
            Some(step) => format!("The {flow} step {} failed: {reason}", step.full_name()),
            None => format!("Failed to {flow} the node: {reason}"),
        };
        if let Some(stepped) = Stepped::of(state).filter(|_| step.is_some() && !was_waiting) {
            self.record_end(id, stepped, step.as_ref());
        }
        let plan = self.failure(id, flow, step.as_ref(), was_waiting, error);
        self.wind_up(id, plan);
    }

    fn failure(
        &mut self,
        id: Id,
        flow: Flow,
        step: Option<&Step>,
        was_waiting: bool,
        error: String,
    ) -> Plan {
        self.interrupt_write(self.nodes[id].server);
        match flow {
            Flow::Verify => vec![Op::report("verify", error), FAIL],
            Flow::Inspect => self.inspection_failure(id, error),
            Flow::Clean => self.cleaning_failure(id, error),
            Flow::Deploy => self.deployment_failure(id, step, error),
            Flow::Undeploy => {
                vec![Op::report("unprovision", error), FAIL, Op::Do(Task::ForgetInstance)]
            }
            Flow::Adopt => self.adoption_failure(id, error),
            Flow::Rescue => self.rescue_failure(id, was_waiting, error),
            Flow::Unrescue => vec![Op::report("rescue", error), FAIL],
            Flow::Service => self.servicing_failure(id, step, error),
        }
    }

    /// Replaces the rest of the plan, under the lock.
    pub(super) fn wind_up(&mut self, id: Id, mut plan: Plan) {
        plan.push(LINGER);
        let work = self.work(operation(id));
        let met = std::mem::take(&mut work.met);
        *work = Work { plan: plan.into(), met, winding_up: true, ..Work::default() };
    }

    /// How long Ironic waits for a call-back in the node's state, if not for ever.
    pub(super) fn patience(&self, id: Id) -> Option<Duration> {
        let settings = &self.settings;
        let timeout = match self.nodes[id].state() {
            ProvisionState::CleanWait => settings.clean_callback_timeout,
            ProvisionState::DeployWait => settings.deploy_callback_timeout,
            ProvisionState::InspectWait => settings.inspect_wait_timeout,
            ProvisionState::RescueWait => settings.rescue_callback_timeout,
            ProvisionState::ServiceWait => settings.service_callback_timeout,
            _ => return None,
        };
        Some(timeout.0).filter(|timeout| !timeout.is_zero())
    }

    /// Unlike other failures, a time-out changes the state before it tidies up.
    pub(super) fn time_out(&mut self, id: Id) -> Result<(), String> {
        let flow = Flow::of(self.nodes[id].state()).ok_or("the node waits for nothing")?;
        let step = self.work(operation(id)).step.take();
        let during = step.as_ref().map(|step| format!(" in step {}", step.full_name()));
        let error = format!(
            "Failed to {flow} the node: timeout reached while waiting for the agent{}",
            during.unwrap_or_default()
        );
        self.fire(id, Trigger::Fail)?;
        self.nodes[id].record.clear(F::LastError);
        self.nodes[id].agent = None;
        let mut plan = self.failure(id, flow, step.as_ref(), true, error.clone());
        plan.retain(|op| !matches!(op, Op::Fire(_)));
        plan.push(Op::SetError(error));
        self.wind_up(id, plan);
        Ok(())
    }

    /// Accepts `abort` for an unlocked node in a state that allows it.
    pub(super) fn abort(&mut self, id: Id) -> Result<(), String> {
        if self.defer_abort(id) {
            return Ok(());
        }
        self.abandon_work(id);
        let state = self.nodes[id].state();
        if Flow::of(state) == Some(Flow::Inspect) {
            return self.abort_inspection(id);
        }
        if matches!(state, ProvisionState::ServiceWait | ProvisionState::ServiceHold) {
            self.fire(id, Trigger::Fail)?;
        }
        self.fire(id, Trigger::Ask(Verb::Abort))?;
        let (node, flow) = (&mut self.nodes[id], Stepped::of(state));
        // Only the abort of a cleaning has its message at once.
        let error = flow.filter(|&flow| flow == Stepped::Clean).map(|flow| aborted(node, flow));
        node.record.set(F::LastError, error);
        match flow {
            Some(Stepped::Deploy) => node.forget_agent_url(),
            None => node.forget_rescue_password(),
            _ => {}
        }
        let plan = flow.map_or_else(Self::rescue_abort, |flow| self.tidy_after_abort(id, flow));
        self.begin(operation(id), plan);
        self.work(operation(id)).winding_up = true;
        Ok(())
    }

    pub(super) fn tidy_after_abort(&mut self, id: Id, flow: Stepped) -> Plan {
        let error = aborted(&self.nodes[id], flow);
        match flow {
            Stepped::Clean => Self::cleaning_abort(error),
            Stepped::Deploy => Self::deployment_abort(error),
            Stepped::Service => self.servicing_abort(id, error),
        }
    }

    /// Drops the operation on a node. An image write is the agent's, and goes on.
    pub(in crate::world) fn abandon_work(&mut self, id: Id) {
        let (owner, server) = (Owner::Work(operation(id)), self.nodes[id].server);
        if let Some(work) = self.nodes[id].work_mut(Lane::Provision).take()
            && work.step.is_some_and(|step| step.spec.effect == Effect::Write)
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

    /// The work that a restored database shows is long over, and no agent will call back for it.
    pub(in crate::world) fn fail_after_restore(&mut self, id: Id) {
        let state = self.nodes[id].state();
        if (state.is_transient() || state.awaits_server()) && state.after(Trigger::Fail).is_some() {
            self.report(id, "transition", "The operation timed out".to_owned());
            drop(self.fire(id, Trigger::Fail));
        }
        self.nodes[id].record.clear(F::TargetPowerState);
        self.show_lock(id);
    }

    /// Fails what the conductor was doing to a node when it stopped. Wait states carry on.
    pub(in crate::world) fn fail_by_restart(&mut self, id: Id) {
        let error = "The operation failed because the conductor restarted while it held the node";
        let node = &self.nodes[id];
        let (state, was_locked) = (node.state(), node.is_locked());
        let has_ended = node.work(Lane::Provision).is_some_and(|work| work.winding_up);
        if self.nodes[id].work_mut(Lane::Power).take().is_some() {
            self.agenda.cancel(Owner::Work(Job { node: id, lane: Lane::Power }));
            self.nodes[id].record.set(F::LastError, error);
        }
        let fails = state.is_transient() && (has_ended || !state.awaits_server());
        if fails || !state.awaits_server() {
            self.abandon_work(id);
        }
        if fails {
            self.report(id, "transition", error.to_owned());
            self.nodes[id].agent = None;
            // Every transient state has this transition.
            drop(self.fire(id, Trigger::Fail));
        }
        if was_locked {
            self.nodes[id].record.clear(F::TargetPowerState);
            self.show_lock(id);
        }
    }
}

fn aborted(node: &Node, flow: Stepped) -> String {
    let during =
        node.shown_step(flow).map(|(interface, name)| format!(" in step {interface}.{name}"));
    format!("By request, the {flow} operation was aborted{}", during.unwrap_or_default())
}
