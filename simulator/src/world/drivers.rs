//! The drivers of each profile, and their interfaces.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{Profile, Settings};
use pyrite_api_spec::fields::{Field, NodeField as F};
use serde_json::{Map, Value};

use super::World;
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::{Id, Record};

pub struct Driver {
    pub name: &'static str,
    /// The choices that it lists for each interface; the first is the default.
    pub interfaces: [(F, &'static [&'static str]); 13],
    template: OnceLock<Vec<Value>>,
}

/// The version of the first release that has it.
pub fn deploy_interface_since(name: &str) -> Microversion {
    match name {
        "autodetect" => Microversion::ABORT_DEPLOYMENT,
        "bootc" => Microversion::INSPECTION_RULES,
        _ => Microversion::OLDEST,
    }
}

/// The newest are at the ends.
const DEPLOY: &[&str] = &["autodetect", "direct", "ramdisk", "custom-agent", "bootc"];

static REDFISH: Driver = Driver {
    name: "redfish",
    interfaces: [
        (F::BiosInterface, &["redfish", "no-bios"]),
        (F::BootInterface, &["ipxe", "redfish-virtual-media", "redfish-https"]),
        (F::ConsoleInterface, &["no-console"]),
        (F::DeployInterface, DEPLOY),
        (F::FirmwareInterface, &["redfish", "no-firmware"]),
        (F::InspectInterface, &["agent", "redfish", "no-inspect"]),
        (F::ManagementInterface, &["redfish"]),
        (F::NetworkInterface, &["noop"]),
        (F::PowerInterface, &["redfish"]),
        (F::RaidInterface, &["redfish", "no-raid", "agent"]),
        (F::RescueInterface, &["no-rescue"]),
        (F::StorageInterface, &["noop"]),
        (F::VendorInterface, &["redfish", "no-vendor"]),
    ],
    template: OnceLock::new(),
};

static IDRAC: Driver = Driver {
    name: "idrac",
    interfaces: [
        (F::BiosInterface, &["idrac-redfish", "redfish", "no-bios"]),
        (F::BootInterface, &["ipxe", "idrac-redfish-virtual-media", "redfish-https"]),
        (F::ConsoleInterface, &["no-console"]),
        (F::DeployInterface, DEPLOY),
        (F::FirmwareInterface, &["redfish", "no-firmware"]),
        (F::InspectInterface, &["agent", "idrac-redfish", "no-inspect"]),
        (F::ManagementInterface, &["idrac-redfish"]),
        (F::NetworkInterface, &["noop"]),
        (F::PowerInterface, &["idrac-redfish", "redfish"]),
        (F::RaidInterface, &["idrac-redfish", "no-raid", "agent"]),
        (F::RescueInterface, &["no-rescue"]),
        (F::StorageInterface, &["noop"]),
        (F::VendorInterface, &["idrac-redfish", "redfish", "no-vendor"]),
    ],
    template: OnceLock::new(),
};

static IPMI: Driver = Driver {
    name: "ipmi",
    interfaces: [
        (F::BiosInterface, &["no-bios"]),
        (F::BootInterface, &["ipxe"]),
        (F::ConsoleInterface, &["no-console"]),
        (F::DeployInterface, DEPLOY),
        (F::FirmwareInterface, &["no-firmware"]),
        (F::InspectInterface, &["agent", "no-inspect"]),
        (F::ManagementInterface, &["ipmitool"]),
        (F::NetworkInterface, &["noop"]),
        (F::PowerInterface, &["ipmitool"]),
        (F::RaidInterface, &["no-raid", "agent"]),
        (F::RescueInterface, &["no-rescue"]),
        (F::StorageInterface, &["noop"]),
        (F::VendorInterface, &["ipmitool", "no-vendor"]),
    ],
    template: OnceLock::new(),
};

static FAKE_IN_METAL3: Driver = Driver {
    name: "fake-hardware",
    interfaces: [
        (F::BiosInterface, &["no-bios"]),
        (F::BootInterface, &["fake", "ipxe"]),
        (F::ConsoleInterface, &["no-console"]),
        (F::DeployInterface, &["autodetect", "fake", "direct", "ramdisk", "custom-agent", "bootc"]),
        (F::FirmwareInterface, &["fake", "no-firmware"]),
        (F::InspectInterface, &["agent", "fake", "no-inspect"]),
        (F::ManagementInterface, &["fake"]),
        (F::NetworkInterface, &["noop"]),
        (F::PowerInterface, &["fake"]),
        (F::RaidInterface, &["fake", "no-raid", "agent"]),
        (F::RescueInterface, &["no-rescue"]),
        (F::StorageInterface, &["noop"]),
        (F::VendorInterface, &["fake", "no-vendor"]),
    ],
    template: OnceLock::new(),
};

static FAKE: Driver = Driver {
    name: "fake-hardware",
    interfaces: [
        (F::BiosInterface, &["fake", "no-bios"]),
        (F::BootInterface, &["fake"]),
        (F::ConsoleInterface, &["fake", "no-console"]),
        (F::DeployInterface, &["fake"]),
        (F::FirmwareInterface, &["fake", "no-firmware"]),
        (F::InspectInterface, &["fake", "no-inspect"]),
        (F::ManagementInterface, &["fake"]),
        (F::NetworkInterface, &["noop"]),
        (F::PowerInterface, &["fake"]),
        (F::RaidInterface, &["fake", "no-raid"]),
        (F::RescueInterface, &["fake", "no-rescue"]),
        (F::StorageInterface, &["noop", "fake"]),
        (F::VendorInterface, &["fake", "no-vendor"]),
    ],
    template: OnceLock::new(),
};

pub fn enabled(profile: Profile) -> &'static [&'static Driver] {
    static ALL: [&Driver; 5] = [&FAKE, &FAKE_IN_METAL3, &IDRAC, &IPMI, &REDFISH];
    let (fake, of_metal3) = ALL.split_at(1);
    if profile == Profile::Fake { fake } else { of_metal3 }
}

/// The fields of a node that name an interface.
pub fn interface_fields() -> impl Iterator<Item = F> {
    FAKE.interfaces.into_iter().map(|(field, _)| field)
}

/// `boot` for `boot_interface`, and so on.
pub fn kind_of(field: F) -> &'static str {
    <&str>::from(field).trim_end_matches("_interface")
}

/// The interface that a node uses. A key of the same name in `instance_info` overrides the field.
pub fn in_use(node: &Record<F>, field: F) -> &str {
    let overriding = node[F::InstanceInfo].get(<&str>::from(field)).filter(|_| field != F::Driver);
    overriding.unwrap_or(&node[field]).as_str().unwrap_or_default()
}

pub fn find(profile: Profile, name: &str) -> Option<&'static Driver> {
    enabled(profile).iter().copied().find(|driver| driver.name == name)
}

fn driver_of(profile: Profile, node: &Record<F>) -> Refusable<&'static Driver> {
    let name = node.text(F::Driver).unwrap_or_default();
    find(profile, name).ok_or_else(|| {
        let choices = listed(enabled(profile).iter().map(|driver| driver.name));
        Refusal::invalid(format!("No valid host was found for driver {name}. Enabled: {choices}."))
    })
}

/// The choices that the release of these settings has.
fn released(choices: &'static [&'static str], settings: &Settings) -> &'static [&'static str] {
    let is_there = |name: &&str| deploy_interface_since(name) <= settings.max_version;
    let first = choices.iter().position(is_there).unwrap_or(0);
    let end = choices.iter().rposition(is_there).map_or(0, |last| last + 1);
    &choices[first..end]
}

impl Driver {
    /// Each interface's field, with its default.
    pub fn defaults(&self, settings: &Settings) -> impl Iterator<Item = (F, &'static str)> {
        let choices = self.choices(settings).into_iter();
        choices.filter_map(|(field, choices)| Some((field, *choices.first()?)))
    }

    /// Each interface's field, with the choices that it lists under these settings.
    pub fn choices(&self, settings: &Settings) -> [(F, &'static [&'static str]); 13] {
        self.accepted(settings).map(|(field, choices)| (field, released(choices, settings)))
    }

    /// A node with the first choice of each interface, which most nodes share.
    fn template(&self) -> &[Value] {
        self.template.get_or_init(|| {
            let mut values = F::unset().to_vec();
            for (field, choices) in self.interfaces {
                values[field.index()] = choices.first().copied().into();
            }
            values
        })
    }

    /// A node keeps its interface when `max_version` is lowered.
    fn accepted(&self, settings: &Settings) -> [(F, &'static [&'static str]); 13] {
        self.interfaces.map(|(field, choices)| match choices {
            ["no-rescue"] if settings.agent_rescue => (field, &["no-rescue", "agent"][..]),
            _ => (field, choices),
        })
    }

    /// Fake hardware takes the interfaces of every driver, though it lists only its own.
    fn check_choice(
        &self,
        profile: Profile,
        settings: &Settings,
        field: F,
        chosen: &str,
    ) -> Refusable {
        let lends = |other: &&&Driver| other.name == self.name || self.name == FAKE.name;
        let interfaces =
            enabled(profile).iter().filter(lends).flat_map(|other| other.accepted(settings));
        let choices = interfaces.filter(|(own, _)| *own == field).flat_map(|(_, names)| names);
        if choices.clone().any(|name| *name == chosen) {
            return Ok(());
        }
        let (name, choices) = (self.name, listed(choices.collect::<BTreeSet<_>>()));
        Err(Refusal::invalid(format!(
            "Driver {name} has no {field} {chosen:?}. It has: {choices}."
        )))
    }
}

/// Gives each unset interface its default, and refuses one that the driver lacks.
pub fn settle_interfaces(profile: Profile, settings: &Settings, node: &mut Record<F>) -> Refusable {
    let driver = driver_of(profile, node)?;
    let mut unset = Vec::with_capacity(driver.interfaces.len());
    for (field, choices) in driver.interfaces {
        let (overriding, own) = (&node[F::InstanceInfo][<&str>::from(field)], &node[field]);
        let given = [overriding, own].into_iter().filter(|chosen| !chosen.is_null());
        for chosen in given.map(|it| it.as_str().unwrap_or_default()) {
            if !choices.contains(&chosen) {
                driver.check_choice(profile, settings, field, chosen)?;
            }
        }
        if own.is_null() {
            let default = released(choices, settings).first().copied();
            unset.push((field, default.filter(|_| overriding.is_null())));
        }
    }
    node.fall_back_on(driver.template());
    for (field, default) in unset {
        if node.text(field) != default {
            node.set(field, default);
        }
    }
    Ok(())
}

impl World {
    /// What Ironic does before it uses a node's interfaces. Until then, nothing has checked an
    /// override that was patched into `instance_info`, or replaced one that was taken out.
    pub fn load_driver(&mut self, id: Id) -> Refusable {
        let node = &mut self.nodes[id].record;
        let is_null =
            |&field: &F| node[F::InstanceInfo].get(<&str>::from(field)).is_some_and(Value::is_null);
        if let Some(field) = interface_fields().find(is_null) {
            return Err(Refusal::invalid(format!("{field} in instance_info must not be null.")));
        }
        settle_interfaces(self.profile, &self.settings, node)
    }
}

/// Changes the driver and the interfaces of another Ironic's node to ones that the profile has.
/// Gives each change as the field, what it was, and what it is.
pub fn nearest(profile: Profile, node: &mut Map<String, Value>) -> Vec<(F, String, &'static str)> {
    let settings = Settings { agent_rescue: true, ..super::settings::defaults(profile) };
    let named = |node: &Map<_, Value>, field: F| {
        node.get(<&str>::from(field)).and_then(Value::as_str).map(str::to_owned)
    };
    let mut by_address = [REDFISH.name, IPMI.name].into_iter().filter(|protocol| {
        node.get("driver_info").is_some_and(|it| it[format!("{protocol}_address")].is_string())
    });
    let own = named(node, F::Driver).unwrap_or_default();
    let driver = find(profile, &own).or_else(|| by_address.find_map(|it| find(profile, it)));
    let driver = driver.unwrap_or(enabled(profile)[0]);
    let mut changes: Vec<_> =
        (own != driver.name).then_some((F::Driver, own, driver.name)).into_iter().collect();
    for (field, default) in driver.defaults(&settings) {
        let is_lacking = |it: &String| driver.check_choice(profile, &settings, field, it).is_err();
        changes.extend(named(node, field).filter(is_lacking).map(|own| (field, own, default)));
    }
    for (field, _, nearest) in &changes {
        node.insert(field.to_string(), (*nearest).into());
    }
    changes
}
