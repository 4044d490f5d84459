//! The plan of each operation.

use std::cmp::Reverse;

use pyrite_api_spec::admin::{BootSource, ServerEvent};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};

use super::{Op, Order, Spending, Switch};
use crate::resource::Id;
use crate::secrets::redact_url;
use crate::world::World;
use crate::world::node::{Node, power_state};
use crate::world::settings::Phase;
use crate::world::steps::{Effect, Place, Step, offered};

/// Where `autodetect` is remembered while a real deploy interface stands in for it.
const ORIGINAL_INTERFACE: &str = "original_deploy_interface";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Flow {
    Verify,
    Inspect,
    Clean,
    Deploy,
    Undeploy,
    Adopt,
    Rescue,
    Unrescue,
    Service,
}

impl Flow {
    /// The operation that a node in this state is in, or failed in.
    pub fn of(state: ProvisionState) -> Option<Self> {
        use ProvisionState::*;
        Some(match state {
            Verifying => Self::Verify,
            Inspecting | InspectWait | InspectFailed => Self::Inspect,
            Cleaning | CleanWait | CleanHold | CleanFailed => Self::Clean,
            Deploying | DeployWait | DeployHold | DeployFailed => Self::Deploy,
            Deleting => Self::Undeploy,
            Adopting | AdoptFailed => Self::Adopt,
            Rescuing | RescueWait | RescueFailed => Self::Rescue,
            Unrescuing | UnrescueFailed => Self::Unrescue,
            Servicing | ServiceWait | ServiceHold | ServiceFailed => Self::Service,
            _ => return None,
        })
    }

    /// The field that shows the operation's step.
    pub fn step_field(self) -> Option<F> {
        match self {
            Self::Clean => Some(F::CleanStep),
            Self::Deploy => Some(F::DeployStep),
            Self::Service => Some(F::ServiceStep),
            _ => None,
        }
    }
}

/// Bookkeeping that takes no time.
#[derive(Clone, Debug)]
pub enum Chore {
    Verify,
    ReadPower,
    Inspect,
    AttachLiveImage,
    ForgetInstance,
    ClearStep,
    SetError(Option<String>),
}

pub const THINK: Op = Op::Spend(Spending::On(Phase::Conductor));
pub const LINGER: Op = Op::Spend(Spending::On(Phase::Unlock));
const STEP_TIME: Op = Op::Spend(Spending::Step);

/// Does `work` in the operation's wait state.
fn waiting(work: Vec<Op>) -> Vec<Op> {
    [vec![Op::Fire(Trigger::Wait), LINGER, Op::Unlock], work, vec![Op::Resume, THINK]].concat()
}

pub fn reboot(into: BootSource) -> Vec<Op> {
    vec![Op::Switch(Switch::OffUnnoticed), Op::Switch(Switch::On(into))]
}

/// Boots the agent, which does `work` before Ironic resumes.
pub fn boot_agent(work: Vec<Op>) -> Vec<Op> {
    let boot = vec![Op::Spend(Spending::On(Phase::AgentBoot)), Op::AgentCallsIn];
    [reboot(BootSource::Agent), waiting([boot, work].concat())].concat()
}

pub fn await_heartbeat() -> Vec<Op> {
    waiting(vec![Op::Spend(Spending::On(Phase::Heartbeat)), Op::AgentCallsIn])
}

/// What is left to do once the agent has lost its power.
pub fn time_out() -> Vec<Op> {
    let reason = "timeout reached while waiting for the agent".to_owned();
    vec![Op::Spend(Spending::On(Phase::CallbackTimeout)), Op::Fail(reason)]
}

/// Powers the server off, if it is one that may be.
pub fn power_off(node: &Node) -> Vec<Op> {
    let allowed = !node.is_fake() && !node.record.flag(F::DisablePowerOff);
    allowed.then_some(Op::Switch(Switch::Off)).into_iter().collect()
}

impl Node {
    /// The deploy interface, with `autodetect` resolved.
    pub fn deploy_method(&self) -> &str {
        let has = |key| self.record.entry(F::InstanceInfo, key).is_some();
        match self.interface(F::DeployInterface) {
            "autodetect" if has("boot_iso") => "ramdisk",
            "autodetect" if has("kernel") && has("ramdisk") && !has("image_source") => "ramdisk",
            "autodetect" => "direct",
            chosen => chosen,
        }
    }

    pub(super) fn detect_deploy_interface(&mut self) {
        if self.interface(F::DeployInterface) == "autodetect" {
            self.record.set(F::DeployInterface, self.deploy_method().to_owned());
            self.record[F::DriverInternalInfo][ORIGINAL_INTERFACE] = "autodetect".into();
        }
    }

    pub(super) fn restore_deploy_interface(&mut self) {
        if let Some(original) = self.record.remove_entry(F::DriverInternalInfo, ORIGINAL_INTERFACE)
        {
            self.record.set(F::DeployInterface, original);
        }
    }
}

impl World {
    /// The plan for a node that has just entered the first state of `flow`.
    pub(super) fn plan(&self, id: Id, flow: Flow, order: Order) -> Vec<Op> {
        let node = &self.nodes[id];
        let work = match flow {
            Flow::Verify => vec![Op::Spend(Spending::On(Phase::Verify)), Op::Do(Chore::Verify)],
            Flow::Inspect => self.inspection(node),
            Flow::Clean if order.verb == Verb::Provide => vec![Op::AutomatedClean],
            Flow::Clean => self.cleaning(node, order.steps, order.disable_ramdisk),
            Flow::Deploy => [vec![THINK], self.deployment(node, order.steps)].concat(),
            Flow::Undeploy => {
                let clean = Op::Fire(Trigger::Ask(Verb::Clean));
                let after = vec![Op::Do(Chore::ForgetInstance), clean, Op::AutomatedClean];
                [vec![THINK], power_off(node), after].concat()
            }
            Flow::Adopt => vec![THINK, Op::Do(Chore::ReadPower)],
            Flow::Rescue | Flow::Unrescue => vec![THINK],
            Flow::Service if order.disable_ramdisk || node.is_fake() => {
                [vec![THINK], self.run_steps(node, flow, order.steps, false)].concat()
            }
            Flow::Service => {
                let steps = self.run_steps(node, flow, order.steps, true);
                let back = reboot(self.own_boot_source(node.server));
                [vec![THINK, Op::NeedAgent], steps, vec![Op::Do(Chore::ClearStep)], back].concat()
            }
        };
        [work, vec![Op::Succeed, LINGER]].concat()
    }

    fn inspection(&self, node: &Node) -> Vec<Op> {
        let collect = Op::Spend(Spending::On(Phase::Inspect));
        if node.is_fake() || node.interface(F::InspectInterface) != "agent" {
            return vec![collect, Op::Do(Chore::Inspect)];
        }
        let store = vec![Op::Do(Chore::Inspect)];
        [vec![THINK], boot_agent(vec![collect]), store, self.dismiss_agent(node)].concat()
    }

    fn dismiss_agent(&self, node: &Node) -> Vec<Op> {
        if self.settings.fast_track { Vec::new() } else { power_off(node) }
    }

    pub(super) fn automated_clean(&self, id: Id) -> Vec<Op> {
        let node = &self.nodes[id];
        let wanted = node.record[F::AutomatedClean].as_bool();
        if node.is_fake() || !wanted.unwrap_or(self.settings.automated_clean) {
            return vec![THINK];
        }
        let erase = Step::new("deploy", "erase_devices_metadata", Some(10));
        [vec![THINK, Op::NeedHeartbeat], self.clean_with_agent(node, vec![erase])].concat()
    }

    fn cleaning(&self, node: &Node, steps: Vec<Step>, disable_ramdisk: bool) -> Vec<Op> {
        if disable_ramdisk || node.is_fake() {
            return [vec![THINK], self.run_steps(node, Flow::Clean, steps, false)].concat();
        }
        [vec![THINK], self.clean_with_agent(node, steps)].concat()
    }

    fn clean_with_agent(&self, node: &Node, steps: Vec<Step>) -> Vec<Op> {
        let steps = self.run_steps(node, Flow::Clean, steps, true);
        [vec![Op::NeedAgent], steps, self.dismiss_agent(node)].concat()
    }

    fn deployment(&self, node: &Node, asked: Vec<Step>) -> Vec<Op> {
        let install = match node.deploy_method() {
            "bootc" => Some(("execute_bootc_install", 80)),
            "custom-agent" => None,
            _ => Some(("write_image", 80)),
        };
        let finish = [
            ("prepare_instance_boot", 60),
            ("tear_down_agent", 40),
            ("switch_to_tenant_network", 30),
            ("boot_instance", 20),
        ];
        let uses_agent = !node.is_fake() && node.deploy_method() != "ramdisk";
        let with_agent = install.into_iter().chain(finish).filter(|_| uses_agent);
        let mut steps: Vec<Step> = [("deploy", 100)]
            .into_iter()
            .chain(with_agent)
            .map(|(name, priority)| Step::new("deploy", name, Some(priority)))
            .filter(|own| !asked.iter().any(|step| step.full_name() == own.full_name()))
            .collect();
        steps.extend(asked.into_iter().filter(|step| step.priority != Some(0)));
        steps.sort_by_key(|step| Reverse(step.priority));
        self.run_steps(node, Flow::Deploy, steps, uses_agent)
    }

    /// Like Ironic, this runs none of the steps if one of them is not to be had.
    fn run_steps(&self, node: &Node, flow: Flow, steps: Vec<Step>, with_agent: bool) -> Vec<Op> {
        let steps = steps.into_iter().filter(|step| !matches!(&*step.name, "hold" | "wait"));
        let begin = |step: Step| {
            let name = step.full_name();
            let step = self.fit(node, flow, step).filter(|s| with_agent || s.place != Place::Agent);
            let refusal = || Op::Fail(format!("the node does not support the {flow} step {name}"));
            step.map(|step| Op::BeginStep(Box::new(step))).ok_or_else(refusal)
        };
        steps.map(begin).collect::<Result<_, _>>().unwrap_or_else(|failure| vec![failure])
    }

    /// A step as this node runs it, if it can.
    fn fit(&self, node: &Node, flow: Flow, mut step: Step) -> Option<Step> {
        let offers = Step::spec(&step.interface, &step.name).map_or(0, |spec| spec.offered);
        let needed = match flow {
            Flow::Clean => offered::CLEAN,
            Flow::Deploy => offered::DEPLOY,
            _ => offered::SERVICE,
        };
        let custom = (flow, &*step.interface, offers) == (Flow::Deploy, "deploy", 0)
            && (node.deploy_method() == "custom-agent"
                || self.settings.custom_steps.contains(&step.name));
        let interface: F = format!("{}_interface", step.interface).parse().ok()?;
        if node.is_fake() {
            step.place = Place::Conductor;
            step.effect = if step.name == "deploy" { Effect::Write } else { step.effect };
        } else if node.interface(interface) == "agent" {
            step.place = Place::Agent;
        }
        step.abortable = match flow {
            Flow::Deploy => matches!(&*step.name, "deploy" | "write_image"),
            _ => step.place == Place::Agent && offers & offered::CLEAN != 0,
        };
        ((custom || offers & needed != 0) && node.supports(interface)).then_some(step)
    }

    /// What happens between a step's beginning and the next step's.
    pub(super) fn plan_step(&self, id: Id, step: &Step) -> Vec<Op> {
        let node = &self.nodes[id];
        let work = vec![STEP_TIME, Op::FinishStep];
        let running = if self.has_agent(id) { BootSource::Agent } else { BootSource::Disk };
        let switches = match (&*step.name, step.effect) {
            _ if step.place != Place::Conductor => return waiting(work),
            _ if node.is_fake() => Vec::new(),
            ("deploy", _) if node.deploy_method() == "ramdisk" => {
                [vec![Op::Do(Chore::AttachLiveImage)], reboot(BootSource::Iso)].concat()
            }
            ("deploy", _) if !self.has_agent(id) => return vec![Op::NeedAgent],
            ("tear_down_agent", _) if node.record.flag(F::DisablePowerOff) => Vec::new(),
            ("tear_down_agent", _) => vec![Op::Switch(Switch::OffUnnoticed)],
            ("boot_instance", _) => reboot(BootSource::Disk),
            (_, Effect::PowerOff) => power_off(node),
            (_, Effect::PowerOn) if running == BootSource::Agent => Vec::new(),
            (_, Effect::PowerOn | Effect::Reboot) if node.agent.is_some() => boot_agent(Vec::new()),
            (_, Effect::PowerOn) => vec![Op::Switch(Switch::On(running))],
            (_, Effect::Reboot) => reboot(running),
            _ => Vec::new(),
        };
        [work, switches].concat()
    }

    pub(super) fn do_chore(&mut self, id: Id, chore: Chore) -> Result<(), String> {
        let server = self.nodes[id].server;
        match chore {
            Chore::Verify => {
                self.do_chore(id, Chore::ReadPower)?;
                self.read_settings(id);
                let (node, server) = (&mut self.nodes[id], &self.servers[server].shown);
                if node.interface(F::ManagementInterface).ends_with("redfish") {
                    let legacy = server.bios.get("BootMode").is_some_and(|mode| mode != "Uefi");
                    node.record.set(F::BootMode, if legacy { "bios" } else { "uefi" });
                    node.record.set(F::SecureBoot, false);
                    node.record[F::Properties]["vendor"] = server.vendor.as_str().into();
                }
            }
            Chore::ReadPower => {
                self.reach_bmc(id)?;
                if !self.nodes[id].is_fake() {
                    let power = power_state(self.servers[server].shown.power);
                    self.nodes[id].record.set(F::PowerState, power);
                }
            }
            Chore::Inspect => self.inspect(id)?,
            Chore::AttachLiveImage => {
                let info = |key| self.nodes[id].record.entry(F::InstanceInfo, key);
                let image = info("boot_iso").or_else(|| info("ramdisk"));
                let shown = &mut self.servers[server].shown;
                shown.iso = image.map(str::to_owned);
                shown.counters.deploys += 1;
                let image = image.map(redact_url);
                self.note_server(server, ServerEvent::RamdiskDeployed { image });
            }
            Chore::ForgetInstance => {
                self.servers[server].shown.iso = None;
                let fields = [F::InstanceInfo, F::InstanceUuid, F::InstanceName];
                self.nodes.update(id, |record| fields.into_iter().for_each(|f| record.clear(f)));
            }
            Chore::ClearStep => self.clear_step(id),
            Chore::SetError(error) => self.nodes[id].record.set(F::LastError, error),
        }
        Ok(())
    }
}
