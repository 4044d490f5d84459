//! Automated and manual cleaning.

use pyrite_api_spec::admin::BootSource;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};
use serde_json::Value;

use super::agent::agent_boot;
use super::plan::{DONE, FAIL, Op, Plan, Planned, Spending, THINK, waiting};
use super::power::PowerAction;
use super::step_lists::{Stepped, sort};
use super::tasks::Task;
use crate::resource::Id;
use crate::world::World;
use crate::world::node::Node;
use crate::world::settings::Phase;

const FLOW: Stepped = Stepped::Clean;
const FAULT: &str = "clean failure";
pub const DECLARATIVE: &str = "declarative_cleaning";

/// How the agent is to erase, which it reads from the node.
const ERASE_OPTIONS: [(&str, bool); 6] = [
    ("agent_erase_devices_zeroize", true),
    ("agent_continue_if_secure_erase_failed", false),
    ("agent_continue_if_ata_erase_failed", false),
    ("agent_enable_nvme_secure_erase", true),
    ("agent_enable_ata_secure_erase", true),
    ("agent_erase_skip_read_only", false),
];

pub const AUTOMATED_CLEANING: [Op; 2] = [THINK, Op::Do(Task::CleanAutomatically)];

impl Node {
    pub fn cleans_manually(&self) -> bool {
        self.record.parsed(F::TargetProvisionState) == Some(ProvisionState::Manageable)
    }
}

impl World {
    pub(super) fn clean_manually(&mut self, id: Id, steps: Value, disable_ramdisk: bool) -> Plan {
        self.forget_steps(id, FLOW);
        let node = &mut self.nodes[id];
        node.detect_deploy_interface();
        node.note(FLOW.keys().list, steps);
        node.note(FLOW.keys().disable_ramdisk, disable_ramdisk);
        node.note(DECLARATIVE, true);
        vec![THINK, Op::Do(Task::PrepareCleaning)]
    }

    pub(super) fn clean_automatically(&mut self, id: Id) -> Planned {
        let node = &mut self.nodes[id];
        if !node.record[F::AutomatedClean].as_bool().unwrap_or(self.settings.automated_clean) {
            node.record.clear(F::CleanStep);
            node.restore_deploy_interface();
            return Ok(vec![DONE]);
        }
        node.detect_deploy_interface();
        self.validate(id, F::PowerInterface)?;
        self.forget_steps(id, FLOW);
        self.prepare_cleaning(id)
    }

    pub(super) fn prepare_cleaning(&mut self, id: Id) -> Planned {
        self.read_hardware(id);
        let node = &self.nodes[id];
        if node.cleans_manually() && !node.disables_ramdisk(FLOW) {
            // What fails here may be a step of the agent's, so it gets another chance.
            match self.adopt_asked_steps(id, FLOW, false) {
                Ok(()) if self.cleans_without_ramdisk(id) => {
                    self.nodes[id].note(FLOW.keys().disable_ramdisk, true);
                }
                Err((steps, _)) if !self.nodes[id].is_fake() => {
                    self.nodes[id].note(FLOW.keys().list, steps);
                }
                _ => {}
            }
        }
        let node = &mut self.nodes[id];
        if node.is_fake() || node.disables_ramdisk(FLOW) {
            return self.start_cleaning(id);
        }
        ERASE_OPTIONS.into_iter().for_each(|(key, value)| node.note(key, value));
        node.note("agent_erase_devices_iterations", 1);
        node.note("disk_erasure_concurrency", 4);
        Ok(vec![Op::Do(Task::PrepareAgentBoot), Op::Do(Task::AwaitCleaningAgent)])
    }

    pub(super) fn await_cleaning_agent(&mut self, id: Id) -> Planned {
        let node = &mut self.nodes[id];
        let is_silent = std::mem::take(&mut node.awaits_heartbeat) && !node.cleans_manually();
        let wait = if !self.on_fast_track(id) {
            [vec![Op::Power(PowerAction::Reboot(BootSource::Agent))], waiting(agent_boot())]
                .concat()
        } else if is_silent {
            waiting(vec![Op::Spend(Spending::On(Phase::Heartbeat)), Op::Do(Task::AgentCallsIn)])
        } else {
            self.fetch_steps(id, FLOW);
            return self.start_cleaning(id);
        };
        let start = Op::Do(Task::StartCleanSteps);
        Ok([wait, vec![start]].concat())
    }

    /// Only a cleaning that has not waited for the agent has its start in the history.
    fn start_cleaning(&mut self, id: Id) -> Planned {
        self.choose_clean_steps(id)?;
        self.record_start(id, FLOW);
        self.first_step(id)
    }

    fn choose_clean_steps(&mut self, id: Id) -> Result<(), String> {
        let node = &mut self.nodes[id];
        if node.cleans_manually() {
            let disable_ramdisk = node.disables_ramdisk(FLOW);
            return self.adopt_asked_steps(id, FLOW, disable_ramdisk).map_err(|(_, error)| error);
        }
        let mut steps = node.default_steps(FLOW);
        sort(&mut steps);
        node.set_steps(FLOW, steps);
        Ok(())
    }

    pub(super) fn finish_cleaning(&mut self, id: Id) -> Plan {
        let had_ramdisk = !self.nodes[id].disables_ramdisk(FLOW);
        self.end_steps(id, FLOW);
        let finish = Op::Do(Task::ConcludeCleaning);
        had_ramdisk.then_some(Op::Do(Task::TearDownCleaning)).into_iter().chain([finish]).collect()
    }

    /// Stops the agent, unless it is on the fast track or a failure is to be looked into.
    pub(super) fn tear_down_cleaning(&mut self, id: Id) -> Planned {
        let node = &self.nodes[id];
        let clean_up = Op::Do(Task::CleanUpAgentBoot);
        Ok(if node.is_fake() {
            Vec::new()
        } else if self.on_fast_track(id) || node.record[F::Fault] == FAULT {
            vec![clean_up]
        } else if node.record.flag(F::DisablePowerOff) {
            vec![clean_up, Op::Power(PowerAction::Reboot(self.own_boot_source(node.server)))]
        } else {
            vec![Op::Power(PowerAction::Off), clean_up]
        })
    }

    pub(super) fn cleaning_failure(&mut self, id: Id, error: String) -> Plan {
        self.nodes[id].fault_if_in_step(FLOW, FAULT, &error);
        vec![
            Op::Do(Task::TearDownCleaning),
            Op::Do(Task::LeaveFailedCleanStep),
            Op::report("cleaning", error),
            FAIL,
        ]
    }

    pub(super) fn cleaning_abort(error: String) -> Plan {
        let forget = Op::Do(Task::ForgetCleaning);
        vec![Op::Do(Task::TearDownCleaning), Op::SetError(error), forget]
    }

    pub(super) fn start_clean_steps(&mut self, id: Id) -> Planned {
        self.fetch_steps(id, FLOW);
        self.choose_clean_steps(id).and_then(|()| self.first_step(id))
    }

    pub(super) fn conclude_cleaning(&mut self, id: Id) -> Planned {
        self.read_hardware(id);
        self.record_end(id, FLOW, None);
        let node = &mut self.nodes[id];
        node.restore_deploy_interface();
        let stays = node.cleans_manually() || node.record.flag(F::Retired);
        Ok(vec![if stays { Op::Fire(Trigger::Ask(Verb::Manage)) } else { DONE }])
    }

    pub(super) fn leave_failed_clean_step(&mut self, id: Id) {
        self.nodes[id].leave_failed_step(FLOW);
    }

    pub(super) fn forget_cleaning(&mut self, id: Id) {
        self.end_steps(id, FLOW);
        self.nodes[id].restore_deploy_interface();
    }
}
