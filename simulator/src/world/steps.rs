//! The steps that cleaning, deployment and servicing are made of, and who offers each.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::snapshot::SavedStep;

/// Where a step runs. The node is locked for one on the conductor, and waits for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Conductor,
    Agent,
    Bmc,
}

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Erase,
    Write,
    CreateRaid,
    DeleteRaid,
    ApplyBios,
    /// Fake hardware has no settings but those that it was last given.
    ReplaceBios,
    ResetBios,
    ClearBios,
    UpdateFirmware,
    /// Boots the agent or, with the `ramdisk` interface, the live image.
    Start,
    PrepareBoot,
    StopAgent,
    BootInstance,
    /// Waits for a call-back that never comes.
    Stall,
}

/// The operations that offer a step, as a set of bits.
pub mod offered {
    /// Ironic can only run it when it has not validated the steps.
    pub const NEVER: u8 = 0;
    pub const CLEAN: u8 = 1;
    pub const DEPLOY: u8 = 2;
    pub const SERVICE: u8 = 4;
    pub const ALWAYS: u8 = CLEAN | DEPLOY | SERVICE;
}
use offered::{ALWAYS, CLEAN, DEPLOY, NEVER, SERVICE};

/// Stands among the names of interfaces for the agent, whose steps Ironic has to ask for.
pub const AGENT: &[&str] = &[];
const FAKE: &[&str] = &["fake"];
const DIRECT: &[&str] = &["direct"];
const BOOTC: &[&str] = &["bootc"];
const WITH_AGENT: &[&str] = &["direct", "bootc", "custom-agent"];
const REAL_DEPLOY: &[&str] = &["direct", "bootc", "custom-agent", "ramdisk"];
const REDFISH: &[&str] = &["redfish", "idrac-redfish"];
const PLAIN_REDFISH: &[&str] = &["redfish"];
const IDRAC: &[&str] = &["idrac-redfish"];
const IPMI: &[&str] = &["ipmitool"];

#[derive(Debug)]
pub struct StepSpec {
    pub interface: &'static str,
    pub name: &'static str,
    /// The implementations of the interface that have it.
    pub providers: &'static [&'static str],
    pub offered: u8,
    /// Above 0, a deployment or an automated cleaning runs it unasked.
    pub priority: u8,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    /// The operations in which it goes with `disable_ramdisk`.
    pub ramdiskless: u8,
    pub place: Place,
    pub effect: Effect,
    /// Its time in realistic timing.
    pub seconds: u64,
}

const fn step(
    providers: &'static [&'static str],
    interface: &'static str,
    name: &'static str,
    offered: u8,
    effect: Effect,
    seconds: u64,
) -> StepSpec {
    let place = if providers.is_empty() { Place::Agent } else { Place::Conductor };
    StepSpec {
        interface,
        name,
        providers,
        offered,
        priority: 0,
        required: &[],
        optional: &[],
        ramdiskless: NEVER,
        place,
        effect,
        seconds,
    }
}

impl StepSpec {
    const fn at(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    const fn on(self, place: Place) -> Self {
        Self { place, ..self }
    }

    const fn needs(self, required: &'static [&'static str]) -> Self {
        Self { required, ..self }
    }

    const fn takes(self, optional: &'static [&'static str]) -> Self {
        Self { optional, ..self }
    }

    const fn bare(self, ramdiskless: u8) -> Self {
        Self { ramdiskless, ..self }
    }
}

const SETTINGS: &[&str] = &["settings"];
const RAID_CONFIG: &[&str] = &["raid_config"];
const VOLUMES: &[&str] = &["create_root_volume", "create_nonroot_volumes"];
const RAID_OPTIONS: &[&str] = &["create_root_volume", "create_nonroot_volumes", "delete_existing"];

/// Where Ironic and the agent have a step of one name, Ironic's comes first and wins.
#[rustfmt::skip]
pub const STEPS: &[StepSpec] = {
    use Effect::*;
    use Place::{Agent, Bmc};
    &[
        step(REAL_DEPLOY, "deploy", "deploy",                   DEPLOY, Start,        5).at(100),
        step(DIRECT,      "deploy", "write_image",              DEPLOY, Write,        180).at(80).on(Agent),
        step(BOOTC,       "deploy", "execute_bootc_install",    DEPLOY, Write,        240).at(80).on(Agent),
        step(WITH_AGENT,  "deploy", "prepare_instance_boot",    DEPLOY, PrepareBoot,  10).at(60),
        step(BOOTC,       "deploy", "set_boot_to_disk",         DEPLOY, None,         2).at(60),
        step(WITH_AGENT,  "deploy", "tear_down_agent",          DEPLOY, StopAgent,    15).at(40),
        step(WITH_AGENT,  "deploy", "switch_to_tenant_network", DEPLOY, None,         1).at(30),
        step(WITH_AGENT,  "deploy", "boot_instance",            DEPLOY, BootInstance, 2).at(20),

        step(REDFISH,       "bios", "apply_configuration",  ALWAYS,           ApplyBios,  180).on(Bmc).needs(SETTINGS).bare(ALWAYS),
        step(REDFISH,       "bios", "factory_reset",        ALWAYS,           ResetBios,  180).on(Bmc).bare(ALWAYS),
        step(REDFISH,       "raid", "apply_configuration",  DEPLOY | SERVICE, CreateRaid, 120).on(Bmc).needs(RAID_CONFIG).takes(RAID_OPTIONS),
        step(PLAIN_REDFISH, "raid", "create_configuration", CLEAN,            CreateRaid, 120).on(Bmc).takes(RAID_OPTIONS),
        step(PLAIN_REDFISH, "raid", "delete_configuration", ALWAYS,           DeleteRaid, 60).on(Bmc),
        step(IDRAC,         "raid", "create_configuration", CLEAN,            CreateRaid, 120).on(Bmc).takes(RAID_OPTIONS).bare(CLEAN),
        step(IDRAC,         "raid", "delete_configuration", CLEAN | DEPLOY,   DeleteRaid, 60).on(Bmc).bare(CLEAN),
        step(REDFISH,   "firmware", "update",               ALWAYS,       UpdateFirmware, 600).on(Bmc).needs(SETTINGS).bare(SERVICE),

        step(REDFISH, "management", "update_firmware",                   CLEAN | SERVICE, None, 600).on(Bmc).needs(&["firmware_images"]),
        step(REDFISH, "management", "set_bmc_clock",                     CLEAN,           None, 2).takes(&["target_datetime", "datetime_local_offset"]),
        step(REDFISH, "management", "clear_secure_boot_keys",            CLEAN | DEPLOY,  None, 2),
        step(REDFISH, "management", "reset_secure_boot_keys_to_default", CLEAN | DEPLOY,  None, 2),
        step(IDRAC,   "management", "clear_job_queue",                   CLEAN,           None, 30).bare(CLEAN),
        step(IDRAC,   "management", "reset_idrac",                       CLEAN,           None, 180).bare(CLEAN),
        step(IDRAC,   "management", "known_good_state",                  CLEAN,           None, 210).bare(CLEAN),
        step(IPMI,    "vendor",     "send_raw",                          ALWAYS,          None, 1).needs(&["raw_bytes"]).bare(CLEAN),

        step(AGENT, "deploy", "write_image",            DEPLOY | SERVICE, Write,      180),
        step(AGENT, "deploy", "inject_files",           DEPLOY | SERVICE, None,       10).takes(&["files", "verify_ca"]),
        step(AGENT, "deploy", "execute_bootc_install",  DEPLOY | SERVICE, Write,      240),
        step(AGENT, "deploy", "erase_devices_metadata", CLEAN | DEPLOY,   Erase,      20).at(10),
        step(AGENT, "deploy", "erase_devices",          CLEAN,            Erase,      1200),
        step(AGENT, "deploy", "erase_devices_express",  CLEAN,            Erase,      60),
        step(AGENT, "deploy", "erase_pstore",           CLEAN,            None,       2),
        step(AGENT, "deploy", "clean_uefi_nvram",       CLEAN | DEPLOY,   None,       2).takes(&["match_patterns"]),
        step(AGENT, "deploy", "burnin_disk",            CLEAN,            None,       600),
        step(AGENT, "deploy", "burnin_cpu",             CLEAN | SERVICE,  None,       600),
        step(AGENT, "deploy", "burnin_gpu",             CLEAN | SERVICE,  None,       600),
        step(AGENT, "deploy", "burnin_memory",          CLEAN | SERVICE,  None,       600),
        step(AGENT, "deploy", "burnin_network",         CLEAN | SERVICE,  None,       600),
        step(AGENT, "raid",   "apply_configuration",    DEPLOY | SERVICE, CreateRaid, 120).needs(RAID_CONFIG).takes(&["delete_existing"]),
        step(AGENT, "raid",   "create_configuration",   CLEAN | SERVICE,  CreateRaid, 120),
        step(AGENT, "raid",   "delete_configuration",   CLEAN | SERVICE,  DeleteRaid, 60),

        step(FAKE, "deploy",   "deploy",               DEPLOY,          Write,       5).at(100),
        step(FAKE, "bios",     "apply_configuration",  CLEAN,           ReplaceBios, 1).needs(SETTINGS),
        step(FAKE, "bios",     "factory_reset",        CLEAN,           ClearBios,   1),
        step(FAKE, "bios",     "cache_bios_settings",  CLEAN,           None,        1),
        step(FAKE, "firmware", "update",               CLEAN,           None,        1).needs(SETTINGS),
        step(FAKE, "raid",     "create_configuration", NEVER,           None,        1).takes(VOLUMES),
        step(FAKE, "raid",     "delete_configuration", NEVER,           None,        1),
        step(FAKE, "vendor",   "log_passthrough",      CLEAN | SERVICE, None,        1).at(1).bare(SERVICE),
        step(FAKE, "vendor",   "trigger_servicewait",  SERVICE,         Stall,       1),
    ]
};

/// A step of a custom agent, which is taken to install a system.
pub const CUSTOM: &StepSpec = &step(AGENT, "deploy", "", DEPLOY, Effect::Write, 180);

/// A step that the conductor handles itself, or that it cannot find.
pub const OTHER: &StepSpec = &step(FAKE, "", "", NEVER, Effect::None, 1);

/// The interfaces that have steps. Of two steps with one priority, the earlier one's runs first.
pub const INTERFACES: [&str; 7] =
    ["vendor", "power", "management", "firmware", "deploy", "bios", "raid"];

/// The step that an operation is in.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "SavedStep", try_from = "SavedStep")]
pub struct Step {
    pub interface: String,
    pub name: String,
    pub args: Value,
    pub spec: &'static StepSpec,
}

impl Step {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.interface, self.name)
    }
}

/// The interface and the name of a step in one of Ironic's lists.
pub fn identity(listed: &Value) -> (&str, &str) {
    let part = |key| listed[key].as_str().unwrap_or_default();
    (part("interface"), part("step"))
}

/// Whether `given`, with or without its interface, names the step `interface.name`.
pub fn names(given: &str, full_name: &str) -> bool {
    given == full_name || full_name.split_once('.').is_some_and(|(_, name)| name == given)
}

/// The full name of every step that a rule, a wait or a duration may name.
pub fn known(custom: &[String]) -> impl Iterator<Item = String> {
    let same = |a: &StepSpec, b: &StepSpec| (a.interface, a.name) == (b.interface, b.name);
    let distinct = (STEPS.iter().enumerate())
        .filter(move |(index, spec)| !STEPS.iter().take(*index).any(|other| same(other, spec)));
    let built_in = distinct.map(|(_, spec)| format!("{}.{}", spec.interface, spec.name));
    built_in.chain(custom.iter().map(|name| format!("deploy.{name}")))
}
