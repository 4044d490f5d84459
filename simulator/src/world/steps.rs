//! The steps that cleaning, deployment and servicing are made of.

use std::time::Duration;

use serde_json::{Map, Value, json};

/// Where a step runs. The node is locked for one on the conductor, and waits for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Conductor,
    Agent,
    Bmc,
}

/// What a step does to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Erase,
    Write,
    CreateRaid,
    DeleteRaid,
    ApplyBios,
    ResetBios,
    UpdateFirmware,
    PowerOn,
    PowerOff,
    Reboot,
}

/// The operations that offer a step.
pub mod offered {
    pub const CLEAN: u8 = 1;
    pub const DEPLOY: u8 = 2;
    pub const SERVICE: u8 = 4;
    pub const ALWAYS: u8 = CLEAN | DEPLOY | SERVICE;
}
use offered::{ALWAYS, CLEAN, DEPLOY, SERVICE};

pub struct StepSpec {
    pub interface: &'static str,
    pub name: &'static str,
    pub offered: u8,
    pub place: Place,
    pub effect: Effect,
    /// Its seconds in realistic timing.
    seconds: u64,
}

const fn step(
    (interface, name): (&'static str, &'static str),
    offered: u8,
    place: Place,
    effect: Effect,
    seconds: u64,
) -> StepSpec {
    StepSpec { interface, name, offered, place, effect, seconds }
}

#[rustfmt::skip]
pub const STEPS: &[StepSpec] = {
    use Place::{Agent, Bmc, Conductor};
    &[
        step(("deploy", "deploy"),                   DEPLOY,           Conductor, Effect::None,           5),
        step(("deploy", "write_image"),              DEPLOY | SERVICE, Agent,     Effect::Write,          180),
        step(("deploy", "execute_bootc_install"),    DEPLOY | SERVICE, Agent,     Effect::Write,          240),
        step(("deploy", "inject_files"),             DEPLOY | SERVICE, Agent,     Effect::None,           10),
        step(("deploy", "prepare_instance_boot"),    DEPLOY,           Conductor, Effect::None,           10),
        step(("deploy", "tear_down_agent"),          DEPLOY,           Conductor, Effect::None,           15),
        step(("deploy", "switch_to_tenant_network"), DEPLOY,           Conductor, Effect::None,           1),
        step(("deploy", "boot_instance"),            DEPLOY,           Conductor, Effect::None,           2),
        step(("deploy", "erase_devices_metadata"),   CLEAN | DEPLOY,   Agent,     Effect::Erase,          20),
        step(("deploy", "erase_devices"),            CLEAN,            Agent,     Effect::Erase,          1200),
        step(("deploy", "erase_devices_express"),    CLEAN,            Agent,     Effect::Erase,          60),
        step(("deploy", "erase_pstore"),             CLEAN,            Agent,     Effect::None,           2),
        step(("deploy", "clean_uefi_nvram"),         CLEAN | DEPLOY,   Agent,     Effect::None,           2),
        step(("deploy", "burnin_cpu"),               CLEAN | SERVICE,  Agent,     Effect::None,           600),
        step(("deploy", "burnin_gpu"),               CLEAN | SERVICE,  Agent,     Effect::None,           600),
        step(("deploy", "burnin_memory"),            CLEAN | SERVICE,  Agent,     Effect::None,           600),
        step(("deploy", "burnin_network"),           CLEAN | SERVICE,  Agent,     Effect::None,           600),
        step(("deploy", "burnin_disk"),              CLEAN,            Agent,     Effect::None,           600),
        step(("raid", "create_configuration"),       CLEAN | SERVICE,  Bmc,       Effect::CreateRaid,     120),
        step(("raid", "delete_configuration"),       CLEAN | SERVICE,  Bmc,       Effect::DeleteRaid,     60),
        step(("raid", "apply_configuration"),        DEPLOY | SERVICE, Bmc,       Effect::CreateRaid,     120),
        step(("bios", "apply_configuration"),        ALWAYS,           Bmc,       Effect::ApplyBios,      180),
        step(("bios", "factory_reset"),              ALWAYS,           Bmc,       Effect::ResetBios,      180),
        step(("firmware", "update"),                 ALWAYS,           Bmc,       Effect::UpdateFirmware, 600),
        step(("power", "power_on"),                  ALWAYS,           Conductor, Effect::PowerOn,        1),
        step(("power", "power_off"),                 ALWAYS,           Conductor, Effect::PowerOff,       1),
        step(("power", "reboot"),                    ALWAYS,           Conductor, Effect::Reboot,         1),
    ]
};

/// The realistic time of a step that is not in [`STEPS`].
const CUSTOM_STEP: Duration = Duration::from_secs(180);

/// One step of one operation.
#[derive(Clone, Debug)]
pub struct Step {
    pub interface: String,
    pub name: String,
    pub priority: Option<u64>,
    pub args: Option<Map<String, Value>>,
    pub place: Place,
    pub effect: Effect,
    pub abortable: bool,
    pub realistic: Duration,
}

impl Step {
    /// A step from [`STEPS`], or else a custom agent's, which is taken to install a system.
    pub fn new(interface: &str, name: &str, priority: Option<u64>) -> Self {
        let spec = Self::spec(interface, name);
        Self {
            interface: interface.to_owned(),
            name: name.to_owned(),
            priority,
            args: None,
            place: spec.map_or(Place::Agent, |spec| spec.place),
            effect: spec.map_or(Effect::Write, |spec| spec.effect),
            abortable: false,
            realistic: spec.map_or(CUSTOM_STEP, |spec| Duration::from_secs(spec.seconds)),
        }
    }

    pub fn spec(interface: &str, name: &str) -> Option<&'static StepSpec> {
        STEPS.iter().find(|spec| (spec.interface, spec.name) == (interface, name))
    }

    pub fn full_name(&self) -> String {
        format!("{}.{}", self.interface, self.name)
    }

    pub fn arg(&self, name: &str) -> &Value {
        self.args.as_ref().and_then(|args| args.get(name)).unwrap_or(&Value::Null)
    }

    /// As `clean_step` and its like show it.
    pub fn to_json(&self) -> Value {
        let mut json = json!({
            "interface": self.interface,
            "step": self.name,
            "priority": self.priority.unwrap_or(0),
            "abortable": self.abortable,
        });
        match &self.args {
            Some(args) => json["args"] = args.clone().into(),
            None => json["argsinfo"] = Value::Null,
        }
        json
    }
}

/// Whether `given`, with or without its interface, names the step `interface.name`.
pub fn names(given: &str, full_name: &str) -> bool {
    given == full_name || full_name.split_once('.').is_some_and(|(_, name)| name == given)
}

/// The full name of every step that a rule, a wait or a duration may name.
pub fn known(custom: &[String]) -> impl Iterator<Item = String> {
    let built_in = STEPS.iter().map(|spec| format!("{}.{}", spec.interface, spec.name));
    built_in.chain(custom.iter().map(|name| format!("deploy.{name}")))
}
