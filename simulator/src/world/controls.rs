//! What Ironic sets and reads at a server's BMC, besides the power.

use http::StatusCode;
use pyrite_api_spec::admin::{BootDevice, Drive};
use pyrite_api_spec::fields::NodeField as F;
use serde_json::Value;

use super::{Machine, Severity, World};
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;

/// The BIOS setting that holds the boot mode.
const MODE_SETTING: &str = "BootMode";

/// What an interface speaks to the BMC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    None,
    Ipmi,
    Redfish,
}

impl Protocol {
    pub fn of(interface: &str) -> Self {
        match interface {
            "ipmitool" => Self::Ipmi,
            _ if interface.contains("redfish") => Self::Redfish,
            _ => Self::None,
        }
    }
}

fn mode_of(setting: &str) -> &'static str {
    if setting.to_lowercase().contains("uefi") { "uefi" } else { "bios" }
}

impl Machine {
    pub fn boot_mode(&self) -> &'static str {
        match self.shown.bios.get(MODE_SETTING) {
            Some(Some(setting)) => mode_of(setting),
            _ if self.boots_legacy => "bios",
            _ => "uefi",
        }
    }

    /// Says whether that changed anything.
    pub fn set_boot_mode(&mut self, mode: &str) -> bool {
        if self.boot_mode() == mode {
            return false;
        }
        self.boots_legacy = mode != "uefi";
        // Each vendor has its own words, and some have no such setting.
        if self.registry.is_none() || self.shown.bios.contains_key(MODE_SETTING) {
            let attribute = self.registry.as_ref().and_then(|it| it.attributes.get(MODE_SETTING));
            let choices =
                attribute.and_then(|it| it.allowable_values.as_deref()).unwrap_or_default();
            let mut words = choices.iter().filter_map(Value::as_str).chain(["Uefi", "Bios"]);
            let setting = words.find(|word| mode_of(word) == mode).map(str::to_owned);
            self.shown.bios.insert(MODE_SETTING.to_owned(), setting);
        }
        true
    }

    /// Says whether that changed anything.
    pub fn set_secure_boot(&mut self, wanted: bool) -> Result<bool, String> {
        let differs = self.shown.controls.secure_boot != wanted;
        if differs && self.boot_mode() != "uefi" {
            return Err("Secure boot needs the boot mode uefi.".into());
        }
        self.shown.controls.secure_boot = wanted;
        Ok(differs)
    }

    pub fn next_boot_device(&self) -> BootDevice {
        self.shown.controls.boot_once.unwrap_or(self.shown.controls.boot_device)
    }

    pub(super) fn boots_iso(&self) -> bool {
        let has_disc = self.shown.controls.media.contains_key(&Drive::Cdrom);
        self.shown.iso.is_some() || (has_disc && self.next_boot_device() == BootDevice::Cdrom)
    }

    pub fn eject(&mut self, drive: Drive) {
        let ejected = self.shown.controls.media.remove(&drive);
        self.shown.iso.take_if(|live| ejected.as_ref() == Some(live));
    }
}

impl World {
    pub fn management(&self, id: Id) -> Protocol {
        Protocol::of(self.nodes[id].interface(F::ManagementInterface))
    }

    /// A node's server, if its BMC answers and takes the login. Otherwise Ironic answers 500.
    pub fn through_bmc(&mut self, id: Id) -> Refusable<&mut Machine> {
        self.reach_bmc(id).map_err(|reason| {
            let sentence = format!("The driver of node {} failed: {reason}.", self.nodes[id].uuid);
            Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, sentence)
        })?;
        Ok(&mut self.servers[self.nodes[id].server])
    }

    /// Ends work whose outcome a client learns from `last_error`.
    pub fn conclude(&mut self, id: Id, error: Option<String>) {
        self.nodes[id].record.set(F::LastError, error);
        self.watch_power(id);
    }

    /// The node's server, if its management interface can tell more of it than the power.
    fn reporting(&self, id: Id) -> Option<&Machine> {
        (self.management(id) == Protocol::Redfish).then(|| &self.servers[self.nodes[id].server])
    }

    fn boot_readings(&self, id: Id) -> [(F, Value); 2] {
        let machine = self.reporting(id);
        let secure = machine.map(|machine| machine.shown.controls.secure_boot);
        [(F::BootMode, machine.map(Machine::boot_mode).into()), (F::SecureBoot, secure.into())]
    }

    /// The server's health, if the node says otherwise.
    fn new_health(&self, id: Id) -> Option<Option<&'static str>> {
        let health = self.reporting(id)?.shown.controls.health.map(<&str>::from);
        (health != self.nodes[id].record.text(F::Health)).then_some(health)
    }

    /// Whether a node shows something that its BMC no longer reports.
    pub(super) fn has_stale_readings(&self, id: Id) -> bool {
        let record = &self.nodes[id].record;
        let is_stale =
            |(field, read): &(F, Value)| !record[*field].is_null() && record[*field] != *read;
        self.new_health(id).is_some() || self.boot_readings(id).iter().any(is_stale)
    }

    pub(super) fn read_boot_mode(&mut self, id: Id) {
        for (field, read) in self.boot_readings(id) {
            self.nodes[id].record.set(field, read);
        }
    }

    pub(super) fn read_health(&mut self, id: Id) {
        if let Some(health) = self.new_health(id) {
            self.nodes[id].record.set(F::Health, health);
            let event = format!("The health is now {}.", health.unwrap_or("unknown"));
            self.record_history(id, Severity::Info, "monitoring", &event);
        }
    }
}
