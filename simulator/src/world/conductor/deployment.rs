//! Deployment, rebuilding and undeployment.

use pyrite_api_spec::admin::{BootSource, Drive, ServerEvent};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{Trigger, Verb};
use serde_json::Value;

use super::agent::agent_boot;
use super::cleaning::AUTOMATED_CLEANING;
use super::plan::{DONE, FAIL, Op, Plan, Planned, STEP_TIME, Spending, THINK, waiting};
use super::power::PowerAction;
use super::step_lists::Stepped;
use super::tasks::Task;
use crate::resource::Id;
use crate::secrets::redact_url;
use crate::world::World;
use crate::world::settings::Phase;
use crate::world::steps::{Effect, Place, Step};

const FLOW: Stepped = Stepped::Deploy;
pub const ASKED_STEPS: &str = "user_deploy_steps";
const END_STEPS: Op = Op::Do(Task::EndDeploySteps);
pub const CLEAN_UP: Op = Op::Do(Task::CleanUpDeployment);

impl World {
    /// Checks a request to deploy. As in Ironic, what it learns on the way stays if it refuses.
    pub(super) fn check_deployment(
        &mut self,
        id: Id,
        verb: Verb,
        steps: &Value,
    ) -> Result<(), String> {
        let node = &mut self.nodes[id];
        let has_image = node.classify_image()?;
        match verb {
            Verb::Rebuild if !has_image => {
                return Err(
                    "Ironic 39 answers 500 without an image_source whose type it can tell".into()
                );
            }
            Verb::Rebuild => {}
            _ => node.lease_to_project(),
        }
        node.detect_deploy_interface();
        self.validate(id, F::PowerInterface)?;
        self.validate(id, F::DeployInterface)?;
        self.check_instance_traits(id)?;
        self.deploy_steps(id, steps, false).map(drop)
    }

    pub(super) fn deploy(&mut self, id: Id, steps: Value, config_drive: Option<Value>) -> Plan {
        self.forget_steps(id, FLOW);
        let node = &mut self.nodes[id];
        if let Some(drive) = config_drive {
            node.put(F::InstanceInfo, "configdrive", drive);
        }
        if !steps.is_null() {
            node.note(ASKED_STEPS, steps);
        }
        self.servers[node.server].shown.iso = None;
        vec![THINK, Op::Do(Task::PrepareDeployment), Op::Do(Task::StartDeployment)]
    }

    pub(super) fn prepare_deployment(&mut self, id: Id) -> Planned {
        let node = &self.nodes[id];
        let resolve = Op::Do(Task::ResolveImage);
        Ok(if node.is_fake() {
            Vec::new()
        } else if node.deploy_method() == "ramdisk" {
            vec![Op::Power(PowerAction::Off)]
        } else if self.on_fast_track(id) {
            vec![resolve]
        } else {
            [node.power_off(), vec![resolve, Op::Do(Task::PrepareAgentBoot)]].concat()
        })
    }

    pub(super) fn start_deployment(&mut self, id: Id) -> Planned {
        let steps = self.deploy_steps(id, self.nodes[id].noted(ASKED_STEPS), false)?;
        if steps.is_empty() {
            return Err("no deploy step is left to run".into());
        }
        self.nodes[id].set_steps(FLOW, steps);
        self.record_start(id, FLOW);
        self.first_step(id)
    }

    /// Makes the list of steps anew, now that the agent can name its own.
    pub(super) fn settle_deploy_steps(&mut self, id: Id) -> Planned {
        self.fetch_steps(id, FLOW);
        let steps = self.deploy_steps(id, self.nodes[id].noted(ASKED_STEPS), true)?;
        self.nodes[id].note(FLOW.keys().list, steps);
        self.nodes[id].note("steps_validated", true);
        Ok(Vec::new())
    }

    /// The plan of a step that moves the server from the agent to the instance.
    pub(super) fn plan_deploy_step(&self, id: Id, step: &Step) -> Option<Plan> {
        let node = &self.nodes[id];
        let keeps_power = node.record.flag(F::DisablePowerOff);
        let work = match step.spec.effect {
            Effect::Start if node.deploy_method() == "ramdisk" => vec![
                Op::Power(PowerAction::Off),
                Op::Do(Task::AttachLiveImage),
                Op::Power(PowerAction::On(BootSource::Iso)),
            ],
            Effect::Start if self.on_fast_track(id) => vec![Op::Do(Task::SettleDeploySteps)],
            Effect::Start => {
                let reboot = vec![Op::Power(PowerAction::Reboot(BootSource::Agent))];
                let settle = vec![Op::Do(Task::SettleDeploySteps)];
                return Some([reboot, waiting(agent_boot()), settle].concat());
            }
            Effect::PrepareBoot => vec![Op::Do(Task::PrepareInstanceBoot)],
            Effect::StopAgent if keeps_power => Vec::new(),
            Effect::StopAgent if node.option("deploy_forces_oob_reboot") == Some(true) => {
                vec![Op::Power(PowerAction::Off)]
            }
            // The agent powers off by itself, so `power_state` stays on.
            Effect::StopAgent => vec![Op::Switch(None)],
            Effect::BootInstance => vec![node.power_on(BootSource::Disk)],
            _ => return None,
        };
        Some([vec![STEP_TIME], work].concat())
    }

    pub(super) fn prepare_instance_boot(&mut self, id: Id) -> Planned {
        let node = &mut self.nodes[id];
        if node.deploy_method() == "direct" {
            if self.servers[node.server].shown.image.is_none() {
                return Err("the disk has no image to install a boot loader for".into());
            }
            let disk_id = u32::from_be_bytes(self.servers[node.server].chance.bytes());
            node.note("root_uuid_or_disk_id", format!("{disk_id:#010x}"));
        }
        self.settle_instance_boot(id)
    }

    pub(super) fn attach_live_image(&mut self, id: Id) -> Planned {
        if self.nodes[id].uses_virtual_media() {
            self.insert_boot_media(id)?;
        }
        self.settle_boot_mode(id)?;
        self.fetch_live_image(id)?;
        self.settle_instance_boot(id)?;
        let node = &self.nodes[id];
        let info = |key| node.record.entry(F::InstanceInfo, key);
        let image = info("boot_iso").or_else(|| info("ramdisk"));
        let shown = &mut self.servers[node.server].shown;
        shown.iso = image.map(str::to_owned);
        let inserted = shown.iso.clone().filter(|_| node.uses_virtual_media());
        shown.controls.media.extend(inserted.map(|image| (Drive::Cdrom, image)));
        shown.counters.deploys += 1;
        let (server, image) = (node.server, image.map(redact_url));
        self.note_server(server, ServerEvent::RamdiskDeployed { image });
        Ok(Vec::new())
    }

    pub(super) fn finish_deployment(&mut self, id: Id) -> Plan {
        self.record_end(id, FLOW, None);
        vec![END_STEPS, DONE]
    }

    pub(super) fn clean_up_deployment(&mut self, id: Id) -> Planned {
        self.clean_up_instance_boot(id);
        let node = &self.nodes[id];
        if node.is_fake() {
            return Ok(Vec::new());
        }
        let reboot = Op::Power(PowerAction::Reboot(self.own_boot_source(node.server)));
        let reboot = node.record.flag(F::DisablePowerOff).then_some(reboot);
        Ok([Op::Do(Task::CleanUpAgentBoot)].into_iter().chain(reboot).collect())
    }

    /// Ironic loses the message if it powers off before the state has changed.
    pub(super) fn deployment_failure(&self, id: Id, step: Option<&Step>, error: String) -> Plan {
        let report = Op::report("deploying", error.clone());
        let is_handover = |step: &Step| {
            step.spec.place == Place::Conductor
                && step.interface == "deploy"
                && step.name != "deploy"
        };
        match step {
            Some(step) if is_handover(step) => {
                let off = self.nodes[id].power_off();
                [vec![report, END_STEPS, FAIL], off, vec![Op::SetError(error)]].concat()
            }
            Some(_) => vec![report, CLEAN_UP, END_STEPS, FAIL],
            None => vec![report, END_STEPS, FAIL],
        }
    }

    pub(super) fn deployment_abort(error: String) -> Plan {
        vec![Op::Spend(Spending::On(Phase::Abort)), CLEAN_UP, Op::SetError(error), END_STEPS]
    }

    pub(super) fn undeploy(&mut self, id: Id) -> Plan {
        let node = &mut self.nodes[id];
        node.forget_agent_url();
        node.detect_deploy_interface();
        let tear_down = if node.is_fake() {
            Vec::new()
        } else {
            [vec![CLEAN_UP], node.power_off(), vec![Op::Do(Task::RemoveVolumeTargets)]].concat()
        };
        let clean = vec![Op::Do(Task::ForgetInstance), Op::Fire(Trigger::Ask(Verb::Clean))];
        [vec![THINK], tear_down, clean, AUTOMATED_CLEANING.into()].concat()
    }

    pub(super) fn end_deploy_steps(&mut self, id: Id) {
        self.end_steps(id, FLOW);
    }
}
