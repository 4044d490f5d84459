//! The boot mode and secure boot that a node asks for, and how its server comes to have them.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{BootDevice, Drive};
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Map, Value};
use strum::VariantArray;

use super::plan::Planned;
use crate::resource::{Id, is_given};
use crate::world::node::Node;
use crate::world::{Protocol, World};

const CHOICES: [(&str, [&str; 2]); 3] = [
    ("boot_mode", ["bios", "uefi"]),
    ("secure_boot", ["true", "false"]),
    ("disk_label", ["msdos", "gpt"]),
];
const DEPLOY_MODE: &str = "deploy_boot_mode";

impl Node {
    /// A capability in `properties`, where they are text like `a:1,b:2`.
    fn offered(&self, name: &str) -> Option<&str> {
        let pairs = self.record.entry(F::Properties, "capabilities")?.split(',');
        let mut pairs = pairs.filter_map(|pair| pair.split_once(':'));
        let found = |(key, value): &(&str, &str)| {
            key.trim() == name && !value.is_empty() && !value.contains(':')
        };
        pairs.find(found).map(|(_, value)| value.trim())
    }

    /// The capabilities in `instance_info`, where they are an object or its JSON.
    fn wanted(&self) -> Result<Map<String, Value>, String> {
        let wanted = match self.record[F::InstanceInfo].get("capabilities") {
            None => Some(Map::new()),
            Some(Value::String(json)) => serde_json::from_str(json).ok(),
            Some(other) => other.as_object().cloned(),
        };
        wanted.ok_or_else(|| "capabilities in instance_info must be an object".into())
    }

    pub(super) fn check_capabilities(&self) -> Result<(), String> {
        let (wanted, offered) = (self.wanted()?, &self.record[F::Properties]["capabilities"]);
        if is_given(offered) && !offered.is_string() {
            return Err("capabilities in properties must be text like a:1,b:2".into());
        }
        for (name, choices @ [one, other]) in CHOICES {
            let own = self.offered(name).map(Value::from);
            let mut values = own.iter().chain(wanted.get(name)).filter(|value| is_given(value));
            if values.any(|value| !choices.iter().any(|choice| value == choice)) {
                return Err(format!("the capability {name} must be \"{one}\" or \"{other}\""));
            }
        }
        Ok(())
    }

    fn wants_secure_boot(&self) -> bool {
        self.wanted().is_ok_and(|wanted| wanted.get("secure_boot").is_some_and(|on| on == "true"))
    }

    fn wanted_boot_mode(&self) -> Result<Option<String>, String> {
        if self.wants_secure_boot() {
            return Ok(Some("uefi".into()));
        }
        let (wanted, offered) = (self.wanted()?, self.offered("boot_mode"));
        let named = [
            wanted.get("boot_mode").and_then(Value::as_str),
            self.record.entry(F::InstanceInfo, DEPLOY_MODE),
            offered,
            self.noted(DEPLOY_MODE).as_str(),
        ];
        match (named.into_iter().flatten().find(|mode| !mode.is_empty()), offered) {
            (Some(mode), Some(own)) if !mode.eq_ignore_ascii_case(own) => {
                Err(format!("the boot mode {mode} is not the {own} of the node's properties"))
            }
            (mode, _) => Ok(mode.map(str::to_lowercase)),
        }
    }
}

impl World {
    /// Gives the server the boot mode that the node names, or else notes the one that it has.
    /// An adopted server keeps its own.
    pub(super) fn settle_boot_mode(&mut self, id: Id) -> Planned {
        self.reach_bmc(id)?;
        let can_change = self.management(id) == Protocol::Redfish;
        let node = &mut self.nodes[id];
        let is_adopting = node.state() == ProvisionState::Adopting;
        let machine = &mut self.servers[node.server];
        match node.wanted_boot_mode()? {
            None => node.note(DEPLOY_MODE, machine.boot_mode()),
            Some(mode) if is_adopting && mode != machine.boot_mode() => self.read_boot_mode(id),
            Some(mode) if can_change && machine.set_boot_mode(&mode) => self.read_boot_mode(id),
            Some(_) => {}
        }
        Ok(Vec::new())
    }

    /// Readies the server to boot what has been deployed.
    pub(super) fn settle_instance_boot(&mut self, id: Id) -> Planned {
        self.settle_boot_mode(id)?;
        let node = &self.nodes[id];
        let device = match node.deploy_method() {
            "ramdisk" if node.uses_virtual_media() => BootDevice::Cdrom,
            "ramdisk" => BootDevice::Pxe,
            _ => BootDevice::Disk,
        };
        let controls = &mut self.servers[node.server].shown.controls;
        (controls.boot_device, controls.boot_once) = (device, None);
        self.follow_secure_boot(id, true)?;
        Ok(Vec::new())
    }

    /// A BMC that does not answer keeps what it has; the change of power that follows fails.
    pub(super) fn clean_up_instance_boot(&mut self, id: Id) {
        if self.reach_bmc(id).is_ok() && self.follow_secure_boot(id, false).is_ok() {
            let node = &self.nodes[id];
            let drives = Drive::VARIANTS.iter().filter(|_| node.uses_virtual_media());
            drives.for_each(|&drive| self.servers[node.server].eject(drive));
        }
    }

    pub(super) fn follow_secure_boot(&mut self, id: Id, wanted: bool) -> Result<(), String> {
        if self.nodes[id].wants_secure_boot() && self.management(id) == Protocol::Redfish {
            self.servers[self.nodes[id].server].set_secure_boot(wanted)?;
            self.read_boot_mode(id);
        }
        Ok(())
    }
}
