//! Servicing a node that is deployed.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{BootSource, Power};
use pyrite_api_spec::fields::NodeField as F;
use serde_json::Value;

use super::agent::{START_ATTEMPTED, agent_boot};
use super::deployment::CLEAN_UP;
use super::plan::{DONE, FAIL, Op, Plan, Planned, Spending, THINK, waiting};
use super::power::PowerAction;
use super::step_lists::Stepped;
use super::tasks::Task;
use crate::resource::Id;
use crate::world::World;
use crate::world::node::Node;
use crate::world::settings::Phase;
use crate::world::steps::{Place, Step};

const FLOW: Stepped = Stepped::Service;
const FAULT: &str = "service failure";
const TEAR_DOWN: Op = Op::Do(Task::TearDownService);

impl Node {
    /// Ironic writes no iPXE script in this state, and then fails to boot the instance from it.
    fn lacks_boot_script(&self) -> bool {
        self.state() == ProvisionState::ServiceFailed && self.interface(F::BootInterface) == "ipxe"
    }
}

impl World {
    pub(super) fn service(&mut self, id: Id, steps: Value, disable_ramdisk: Option<bool>) -> Plan {
        self.forget_steps(id, FLOW);
        let node = &mut self.nodes[id];
        node.detect_deploy_interface();
        node.note(FLOW.keys().list, steps);
        node.note(FLOW.keys().disable_ramdisk, disable_ramdisk);
        vec![THINK, Op::Do(Task::PrepareServicing)]
    }

    /// Ironic boots the agent only if the steps are not valid without it.
    pub(super) fn prepare_servicing(&mut self, id: Id) -> Planned {
        self.read_hardware(id);
        let disable_ramdisk = self.nodes[id].disables_ramdisk(FLOW);
        let outcome = self.adopt_asked_steps(id, FLOW, disable_ramdisk);
        let needs_agent = outcome.is_err() && !self.nodes[id].is_fake();
        match outcome {
            Ok(()) => self.nodes[id].note(FLOW.keys().disable_ramdisk, true),
            // Nothing catches this, so the node stays in `servicing`.
            Err((_, error)) if disable_ramdisk => {
                return Ok(vec![Op::SetError(format!("Failed to service the node: {error}"))]);
            }
            Err((steps, _)) => self.nodes[id].note(FLOW.keys().list, steps),
        }
        self.record_start(id, FLOW);
        if !needs_agent {
            return self.first_step(id);
        }
        let start = Op::Do(Task::StartServiceSteps);
        Ok([self.leave_instance_for_agent(id), vec![start]].concat())
    }

    /// Takes a deployed server into the agent, and waits for that.
    pub(super) fn leave_instance_for_agent(&self, id: Id) -> Plan {
        let node = &self.nodes[id];
        let boot = vec![
            // Ironic hides the time without power from those who watch the instance.
            Op::Powered(Power::On),
            Op::Do(Task::PrepareAgentBoot),
            node.power_on(BootSource::Agent),
        ];
        [node.power_off(), boot, waiting(agent_boot())].concat()
    }

    pub(super) fn finish_servicing(&mut self, id: Id) -> Plan {
        let had_ramdisk = !self.nodes[id].disables_ramdisk(FLOW);
        self.end_steps(id, FLOW);
        self.record_end(id, FLOW, None);
        let finish = Op::Do(Task::ConcludeServicing);
        had_ramdisk.then_some(TEAR_DOWN).into_iter().chain([finish, DONE]).collect()
    }

    /// Boots the instance again, unless a failure is to be looked into.
    pub(super) fn tear_down_service(&mut self, id: Id) -> Planned {
        let node = &self.nodes[id];
        let clean_up = Op::Do(Task::CleanUpAgentBoot);
        Ok(if node.is_fake() {
            Vec::new()
        } else if node.record[F::Fault] == FAULT {
            vec![clean_up]
        } else if node.lacks_boot_script() {
            node.power_off()
        } else {
            let boot = node.power_on(self.own_boot_source(node.server));
            [node.power_off(), vec![clean_up, Op::Do(Task::SettleBootMode), boot]].concat()
        })
    }

    pub(super) fn servicing_failure(&mut self, id: Id, step: Option<&Step>, error: String) -> Plan {
        let node = &mut self.nodes[id];
        let from_agent = step.is_some_and(|step| step.spec.place == Place::Agent);
        if from_agent && node.state() == ProvisionState::ServiceWait {
            // Ironic handles the agent's report as if it were about a deployment.
            return vec![Op::report("deploying", error), CLEAN_UP, FAIL];
        }
        node.fault_if_in_step(FLOW, FAULT, &error);
        let leave = Op::Do(Task::LeaveFailedServiceStep);
        vec![TEAR_DOWN, leave, Op::report("servicing", error), FAIL]
    }

    pub(super) fn servicing_abort(&mut self, id: Id, error: String) -> Plan {
        let node = &self.nodes[id];
        let cut = (*node.noted(START_ATTEMPTED) == true).then_some(Op::Switch(None));
        // A failure has put `autodetect` back, which can tear nothing down.
        let is_undetected = node.interface(F::DeployInterface) == "autodetect";
        if is_undetected || node.lacks_boot_script() {
            let error = "Failed to tear down service after the operation was aborted".to_owned();
            let off = if is_undetected { cut.into_iter().collect() } else { node.power_off() };
            self.nodes[id].fault_if_in_step(FLOW, FAULT, &error);
            let leave = Op::Do(Task::LeaveFailedServiceStep);
            return [off, vec![leave, Op::report("servicing", error)]].concat();
        }
        let boot =
            cut.is_some().then(|| Op::Power(PowerAction::On(self.own_boot_source(node.server))));
        let forget = Op::Do(Task::ForgetServicing);
        let plan = [Some(Op::Spend(Spending::On(Phase::Abort))), cut, Some(TEAR_DOWN), boot];
        plan.into_iter().flatten().chain([Op::SetError(error), forget]).collect()
    }

    pub(super) fn start_service_steps(&mut self, id: Id) -> Planned {
        // With a step left over from a failure, Ironic takes this boot for that step's end.
        if self.nodes[id].shown_step(FLOW).is_none() {
            self.fetch_steps(id, FLOW);
            self.adopt_asked_steps(id, FLOW, false).map_err(|(_, error)| error)?;
        }
        self.next_step(id)
    }

    pub(super) fn conclude_servicing(&mut self, id: Id) {
        self.read_hardware(id);
        self.nodes[id].restore_deploy_interface();
    }

    pub(super) fn leave_failed_service_step(&mut self, id: Id) {
        self.nodes[id].leave_failed_step(FLOW);
    }

    pub(super) fn forget_servicing(&mut self, id: Id) {
        self.end_steps(id, FLOW);
        self.nodes[id].restore_deploy_interface();
    }
}
