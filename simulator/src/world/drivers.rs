//! The drivers of each profile, and their interfaces.

use pyrite_api_spec::admin::Profile;
use pyrite_api_spec::fields::NodeField as F;

use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::Record;

pub struct Driver {
    pub name: &'static str,
    /// The choices for each interface; the first is the default.
    pub interfaces: [(F, &'static [&'static str]); 13],
    /// The keys of `driver_info` that it reads, and what they mean.
    pub properties: &'static [(&'static str, &'static str)],
}

const DEPLOY: &[&str] = &["autodetect", "direct", "ramdisk", "custom-agent", "bootc"];

const REDFISH_PROPERTIES: &[(&str, &str)] = &[
    ("redfish_address", "The URL of the BMC. Required."),
    ("redfish_system_id", "The path of the system. Optional."),
    ("redfish_username", "The user to log in as. Optional."),
    ("redfish_password", "That user's password. Optional."),
    ("deploy_kernel", "The URL of the agent's kernel."),
    ("deploy_ramdisk", "The URL of the agent's ramdisk."),
    ("deploy_iso", "The URL of the agent's ISO, for virtual media."),
];

const REDFISH: Driver = Driver {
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
    properties: REDFISH_PROPERTIES,
};

const IDRAC: Driver = Driver {
    name: "idrac",
    interfaces: [
        (F::BiosInterface, &["idrac-redfish", "no-bios"]),
        (F::BootInterface, &["ipxe", "idrac-redfish-virtual-media", "redfish-https"]),
        (F::ConsoleInterface, &["no-console"]),
        (F::DeployInterface, DEPLOY),
        (F::FirmwareInterface, &["redfish", "no-firmware"]),
        (F::InspectInterface, &["agent", "idrac-redfish", "redfish", "no-inspect"]),
        (F::ManagementInterface, &["idrac-redfish"]),
        (F::NetworkInterface, &["noop"]),
        (F::PowerInterface, &["idrac-redfish"]),
        (F::RaidInterface, &["idrac-redfish", "no-raid", "agent"]),
        (F::RescueInterface, &["no-rescue"]),
        (F::StorageInterface, &["noop"]),
        (F::VendorInterface, &["idrac-redfish", "no-vendor"]),
    ],
    properties: REDFISH_PROPERTIES,
};

const IPMI: Driver = Driver {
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
    properties: &[
        ("ipmi_address", "The host name or IP address of the BMC. Required."),
        ("ipmi_port", "Its port, 623 unless given. Optional."),
        ("ipmi_username", "The user to log in as. Optional."),
        ("ipmi_password", "That user's password. Optional."),
        ("deploy_kernel", "The URL of the agent's kernel."),
        ("deploy_ramdisk", "The URL of the agent's ramdisk."),
    ],
};

const FAKE_IN_METAL3: Driver = Driver {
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
    properties: &[],
};

const FAKE: Driver = Driver {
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
    properties: &[],
};

pub fn enabled(profile: Profile) -> &'static [Driver] {
    match profile {
        Profile::Fake => &[FAKE],
        _ => &[FAKE_IN_METAL3, IDRAC, IPMI, REDFISH],
    }
}

/// The fields of a node that name an interface.
pub fn interface_fields() -> impl Iterator<Item = F> {
    FAKE.interfaces.into_iter().map(|(field, _)| field)
}

/// `boot` for `boot_interface`, and so on.
pub fn kind_of(field: F) -> &'static str {
    <&str>::from(field).trim_end_matches("_interface")
}

/// Gives each unset interface its default, and refuses one that the driver lacks.
pub fn settle_interfaces(profile: Profile, record: &mut Record<F>) -> Refusable {
    let (name, drivers) = (record.text(F::Driver).unwrap_or_default(), enabled(profile));
    let driver = drivers.iter().find(|driver| driver.name == name).ok_or_else(|| {
        let choices = listed(drivers.iter().map(|driver| driver.name));
        Refusal::invalid(format!("No valid host was found for driver {name}. Enabled: {choices}."))
    })?;
    for (field, choices) in driver.interfaces {
        match record.text(field) {
            None => record.set(field, choices.first().copied()),
            Some(chosen) if choices.contains(&chosen) => {}
            Some(chosen) => {
                let (name, choices) = (driver.name, listed(choices));
                let sentence = format!("Driver {name} has no {field} {chosen}. It has: {choices}.");
                return Err(Refusal::invalid(sentence));
            }
        }
    }
    Ok(())
}
