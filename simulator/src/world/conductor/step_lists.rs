//! Which steps a node offers, and the lists that Ironic makes of them and of those asked for.

use std::cmp::Reverse;
use std::sync::LazyLock;

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::plan::Flow;
use crate::resource::Id;
use crate::world::World;
use crate::world::node::Node;
use crate::world::steps::{CUSTOM, INTERFACES, STEPS, StepSpec, identity, offered};

/// Steps that the conductor handles itself, whatever their interface.
pub const RESERVED: [&str; 5] = ["power_on", "power_off", "reboot", "hold", "wait"];

/// An operation that is made of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stepped {
    Clean,
    Deploy,
    Service,
}

/// Where a node shows the step, and the keys of `driver_internal_info` that go with it.
pub struct Keys {
    pub step: F,
    pub list: &'static str,
    pub index: &'static str,
    pub cache: &'static str,
    pub cached_at: &'static str,
    pub disable_ramdisk: &'static str,
    pub reboot: &'static str,
    pub polling: &'static str,
    pub skip: &'static str,
}

macro_rules! keys {
    ($step:expr, $verb:literal, $noun:literal, $process:literal) => {
        &Keys {
            step: $step,
            list: concat!($verb, "_steps"),
            index: concat!($verb, "_step_index"),
            cache: concat!("agent_cached_", $verb, "_steps"),
            cached_at: concat!("agent_cached_", $verb, "_steps_refreshed"),
            disable_ramdisk: concat!($noun, "_disable_ramdisk"),
            reboot: concat!($process, "_reboot"),
            polling: concat!($process, "_polling"),
            skip: concat!("skip_current_", $verb, "_step"),
        }
    };
}

impl Stepped {
    pub const ALL: [Self; 3] = [Self::Clean, Self::Deploy, Self::Service];

    pub fn of(state: ProvisionState) -> Option<Self> {
        match Flow::of(state)? {
            Flow::Clean => Some(Self::Clean),
            Flow::Deploy => Some(Self::Deploy),
            Flow::Service => Some(Self::Service),
            _ => None,
        }
    }

    pub fn keys(self) -> &'static Keys {
        match self {
            Self::Clean => keys!(F::CleanStep, "clean", "cleaning", "cleaning"),
            Self::Deploy => keys!(F::DeployStep, "deploy", "deployment", "deployment"),
            Self::Service => keys!(F::ServiceStep, "service", "service", "servicing"),
        }
    }

    fn is_in(self, operations: u8) -> bool {
        operations & [offered::CLEAN, offered::DEPLOY, offered::SERVICE][self as usize] != 0
    }

    /// What the agent answers when asked for its steps, by interface.
    pub fn agent_steps(self) -> Value {
        static ANSWERS: LazyLock<[Value; 3]> = LazyLock::new(|| {
            Stepped::ALL.map(|flow| {
                let of = |interface| -> Value {
                    let own = STEPS.iter().filter(|spec| spec.providers.is_empty());
                    let own = own.filter(|spec| spec.interface == interface);
                    let shown = |spec| flow.listed(spec, flow.agent_priority(spec));
                    own.filter(|spec| flow.is_in(spec.offered)).map(shown).collect()
                };
                json!({"deploy": of("deploy"), "raid": of("raid")})
            })
        });
        ANSWERS[self as usize].clone()
    }

    /// The agent's own idea of a priority, which Metal3's settings override.
    fn agent_priority(self, spec: &StepSpec) -> u8 {
        match (self, spec.name) {
            (Self::Clean, "erase_devices_metadata") => 99,
            (Self::Clean, "erase_devices") => 10,
            _ => 0,
        }
    }

    fn priority(self, spec: &StepSpec) -> u8 {
        let counts = self == Self::Clean || (self == Self::Deploy && !spec.providers.is_empty());
        if counts { spec.priority } else { 0 }
    }

    fn is_abortable(self, spec: &StepSpec) -> bool {
        match self {
            Self::Deploy => !spec.providers.is_empty(),
            _ => spec.providers.is_empty() && Self::Clean.is_in(spec.offered),
        }
    }

    /// A step as its provider lists it.
    fn listed(self, spec: &StepSpec, priority: u8) -> Value {
        let mut step =
            json!({"step": spec.name, "interface": spec.interface, "priority": priority});
        if spec.providers.is_empty() {
            step["reboot_requested"] = false.into();
        } else {
            step["argsinfo"] = Value::Null;
        }
        if self.is_abortable(spec) || !spec.providers.is_empty() {
            step["abortable"] = self.is_abortable(spec).into();
        }
        if self == Self::Clean {
            step["requires_ramdisk"] = (!self.is_in(spec.ramdiskless)).into();
        }
        step
    }
}

impl Node {
    /// The name of what implements an interface that has steps.
    fn provider(&self, interface: &str) -> &str {
        self.interface(match interface {
            "deploy" if self.is_fake() => return "fake",
            "deploy" => return self.deploy_method(),
            "bios" => F::BiosInterface,
            "firmware" => F::FirmwareInterface,
            "management" => F::ManagementInterface,
            "raid" => F::RaidInterface,
            "vendor" => F::VendorInterface,
            _ => F::PowerInterface,
        })
    }

    fn provides(&self, flow: Stepped, spec: &StepSpec, with_agent: bool) -> bool {
        let provider = self.provider(spec.interface);
        match (flow, spec.interface) {
            _ if !spec.providers.is_empty() => spec.providers.contains(&provider),
            (Stepped::Service, _) => with_agent,
            (Stepped::Deploy, "deploy") => with_agent && provider != "ramdisk",
            (_, interface) => with_agent && (interface == "deploy" || provider == "agent"),
        }
    }

    /// Whether Ironic has asked the agent for its steps.
    fn knows_agent_steps(&self, flow: Stepped) -> bool {
        !self.noted(flow.keys().cache).is_null()
    }

    /// The steps that run unasked, in no order.
    pub(super) fn default_steps(&self, flow: Stepped) -> Vec<Value> {
        let enabled =
            STEPS.iter().filter(|spec| flow.is_in(spec.offered) && flow.priority(spec) > 0);
        let own = enabled.filter(|spec| self.provides(flow, spec, self.knows_agent_steps(flow)));
        own.map(|spec| flow.listed(spec, spec.priority)).collect()
    }
}

/// Puts steps in the order in which they run.
pub fn sort(steps: &mut [Value]) {
    steps.sort_by_key(|step| {
        let rank = INTERFACES.iter().position(|&interface| interface == identity(step).0);
        (Reverse(step["priority"].as_f64().map(|priority| priority as u64)), rank)
    });
}

/// What is wrong with the arguments of a step that is going to run.
pub fn check_args(step: &Value, spec: &StepSpec) -> Result<(), String> {
    check_known_args(step, spec)?;
    match spec.required.iter().find(|&&name| step["args"].get(name).is_none()) {
        Some(name) => Err(format!("{}.{} lacks the argument {name}", spec.interface, spec.name)),
        None => Ok(()),
    }
}

fn check_known_args(step: &Value, spec: &StepSpec) -> Result<(), String> {
    let known = |name: &str| spec.required.contains(&name) || spec.optional.contains(&name);
    let mut given = step["args"].as_object().into_iter().flat_map(|args| args.keys());
    match given.find(|name| !known(name)).filter(|_| !spec.name.is_empty()) {
        Some(name) => Err(format!("{}.{} takes no argument {name}", spec.interface, spec.name)),
        None => Ok(()),
    }
}

/// Ironic's validation leaves these out of the list, so they run only where it has failed.
fn escapes_validation(step: &Value) -> bool {
    step["execute_on_child_nodes"] == true || RESERVED.contains(&identity(step).1)
}

impl World {
    fn find_step(
        &self,
        id: Id,
        flow: Stepped,
        step: &Value,
        agent: bool,
    ) -> Option<&'static StepSpec> {
        let (node, (interface, name)) = (&self.nodes[id], identity(step));
        let mut named =
            STEPS.iter().filter(|spec| (spec.interface, spec.name) == (interface, name));
        let custom = || {
            let known = self.settings.custom_steps.iter().any(|custom| custom == name);
            let runs = known || node.deploy_method() == "custom-agent";
            let fits = (flow, interface) == (Stepped::Deploy, "deploy");
            (runs && fits && node.provides(flow, CUSTOM, agent)).then_some(CUSTOM)
        };
        named
            .find(|spec| flow.is_in(spec.offered) && node.provides(flow, spec, agent))
            .or_else(custom)
    }

    /// A step that validation accepts at present.
    fn offered_step(&self, id: Id, flow: Stepped, step: &Value) -> Option<&'static StepSpec> {
        self.find_step(id, flow, step, self.nodes[id].knows_agent_steps(flow))
    }

    /// A step that runs when its turn comes. Ironic then calls any method of that name.
    pub(super) fn runnable_step(
        &self,
        id: Id,
        flow: Stepped,
        step: &Value,
    ) -> Option<&'static StepSpec> {
        let node = &self.nodes[id];
        let named = |spec: &&StepSpec| (spec.interface, spec.name) == identity(step);
        let method = || STEPS.iter().filter(named).find(|spec| node.provides(flow, spec, false));
        self.find_step(id, flow, step, !node.is_fake()).or_else(method)
    }

    /// Validates the clean or service steps that were asked for, and makes them the steps to run.
    /// If that fails, it returns what it had made of them until then.
    pub(super) fn adopt_asked_steps(
        &mut self,
        id: Id,
        flow: Stepped,
        disable_ramdisk: bool,
    ) -> Result<(), (Vec<Value>, String)> {
        let asked = self.nodes[id].noted(flow.keys().list).as_array();
        let (mut steps, mut errors) = (asked.cloned().unwrap_or_default(), Vec::new());
        for step in steps.iter_mut().filter(|step| !escapes_validation(step)) {
            let Some(spec) = self.offered_step(id, flow, step) else {
                errors.push(unsupported(flow, step));
                continue;
            };
            errors.extend(check_args(step, spec).err());
            if disable_ramdisk && !flow.is_in(spec.ramdiskless) {
                errors.push(format!("{}.{} needs the agent's ramdisk", spec.interface, spec.name));
            }
            if let Some(entries) = step.as_object_mut() {
                entries.insert("abortable".into(), flow.is_abortable(spec).into());
                entries.insert("priority".into(), flow.priority(spec).into());
            }
        }
        if !errors.is_empty() {
            return Err((steps, errors.join("; ")));
        }
        steps.retain(|step| !escapes_validation(step));
        self.nodes[id].set_steps(flow, steps);
        Ok(())
    }

    /// Whether there are clean steps to run, none of which needs the agent.
    pub(super) fn cleans_without_ramdisk(&self, id: Id) -> bool {
        let flow = Stepped::Clean;
        let bare =
            |step| self.offered_step(id, flow, step).is_some_and(|s| flow.is_in(s.ramdiskless));
        let steps = self.nodes[id].noted(flow.keys().list).as_array();
        steps.is_some_and(|steps| !steps.is_empty() && steps.iter().all(bare))
    }

    /// The steps of a deployment: those asked for, those of templates, and the node's own.
    /// Until the agent has named its steps, Ironic leaves out any that it does not know.
    pub(super) fn deploy_steps(
        &self,
        id: Id,
        asked: &Value,
        is_final: bool,
    ) -> Result<Vec<Value>, String> {
        let asked = asked.as_array().cloned().unwrap_or_default();
        let mut chosen = self.check_deploy_steps(id, asked, is_final)?;
        let templated = self.check_deploy_steps(id, self.template_steps(id), is_final)?;
        let lacks =
            |steps: &[Value], step: &Value| !steps.iter().any(|s| identity(s) == identity(step));
        for step in templated {
            chosen.extend(lacks(&chosen, &step).then_some(step));
        }
        let mut steps = self.nodes[id].default_steps(Stepped::Deploy);
        steps.retain(|own| lacks(&chosen, own));
        steps.extend(chosen.into_iter().filter(|step| step["priority"].as_f64() > Some(0.0)));
        sort(&mut steps);
        Ok(steps)
    }

    fn check_deploy_steps(
        &self,
        id: Id,
        steps: Vec<Value>,
        is_final: bool,
    ) -> Result<Vec<Value>, String> {
        let mut checked: Vec<Value> = Vec::new();
        for step in steps.into_iter().filter(|step| !escapes_validation(step)) {
            let Some(spec) = self.offered_step(id, Stepped::Deploy, &step) else {
                if is_final {
                    return Err(unsupported(Stepped::Deploy, &step));
                }
                continue;
            };
            let (interface, name) = identity(&step);
            match step["priority"].as_f64() {
                None => return Err(format!("the priority of {interface}.{name} is no number")),
                Some(0.0) => check_known_args(&step, spec)?,
                Some(_) if (interface, name) == ("deploy", "deploy") => {
                    return Err("deploy.deploy is a core step, and only takes priority 0".into());
                }
                Some(_) => check_args(&step, spec)?,
            }
            if checked.iter().any(|earlier| identity(earlier) == (interface, name)) {
                return Err(format!("the deploy step {interface}.{name} is given twice"));
            }
            checked.push(step);
        }
        Ok(checked)
    }
}

pub fn unsupported(flow: Stepped, step: &Value) -> String {
    let (interface, name) = identity(step);
    format!("the node does not support the {flow} step {interface}.{name}")
}
