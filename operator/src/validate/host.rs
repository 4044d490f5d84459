//! The rules for a BareMetalHost.

use std::collections::BTreeSet;

use pyrite_provisioner::Bmc;
use serde_json::Value;
use uuid::Uuid;

use super::{
    Blocks, Fault, Rules, annotation_faults, checking_spec, is_mac, storage, those_that_hold,
    url_fault,
};
use crate::crd::{
    BareMetalHostSpec, BootMode, HostState, Image, ImageFormat, InspectionMode, NetworkInterface,
    OperationalStatus, SecretReference,
};
use crate::object::annotations::inspection_is_disabled;
use crate::object::meta;
use crate::seam::Key;

pub const HOST: Rules = Rules { object: faults, change: change_faults };

const MAC: &str = "spec.bootMACAddress";

/// By the start of a fault's field. The fields that are not listed have no effect on a server.
const BLOCKS: [(&str, Blocks); 11] = [
    ("spec.bmc", Blocks::Registration),
    (MAC, Blocks::Agent),
    ("spec.bootMode", Blocks::Agent),
    ("spec.disablePowerOff", Blocks::Registration),
    ("spec.inspectionMode", Blocks::Agent),
    ("spec.raid", Blocks::Preparation),
    ("spec.image", Blocks::Provisioning),
    ("spec.metaData", Blocks::Provisioning),
    ("spec.networkData", Blocks::Provisioning),
    ("spec.rootDeviceHints", Blocks::Provisioning),
    ("spec.userData", Blocks::Provisioning),
];

fn faults(host: &Value) -> Vec<Fault> {
    checking_spec(host, |spec| [host_faults(host, &spec), annotation_faults(host)].concat())
}

/// What is wrong with a host's name and spec.
pub fn host_faults(host: &Value, spec: &BareMetalHostSpec) -> Vec<Fault> {
    let Key { namespace, name } = Key::of(host);
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    let mut faults = those_that_hold([
        (!name.bytes().all(in_name), "metadata.name", "can have only letters, digits and . _ -"),
        (Uuid::try_parse(&name).is_ok(), "metadata.name", "cannot be a UUID"),
        (spec.firmware.is_some(), "spec.firmware", "is retired; use HostFirmwareSettings"),
    ]);

    let address = spec.bmc.as_ref().map(|bmc| &bmc.address).filter(|it| !it.is_empty());
    let bmc = address.map(|address| address.parse::<Bmc>()).transpose().unwrap_or_else(|why| {
        faults.push(Fault::new("spec.bmc.address", format!("is invalid: {why}")));
        None
    });
    faults.extend(conflicts(host, spec, bmc.as_ref()));

    let data = [&spec.user_data, &spec.network_data, &spec.meta_data];
    let fields = ["spec.userData", "spec.networkData", "spec.metaData"];
    let secrets = fields.into_iter().zip(data);
    faults.extend(
        secrets.filter_map(|(field, it)| foreign_secret_fault(field, it.as_ref(), &namespace)),
    );
    faults.extend(spec.image.iter().flat_map(image_faults));
    faults.extend(storage::faults(spec, bmc.as_ref()));
    faults.extend(interface_faults(&spec.network_interfaces));
    with_phases(faults)
}

fn with_phases(mut faults: Vec<Fault>) -> Vec<Fault> {
    for fault in &mut faults {
        let row = BLOCKS.iter().find(|(field, _)| fault.field.starts_with(field));
        fault.blocks = row.map_or(Blocks::Nothing, |(_, blocks)| *blocks);
    }
    faults
}

pub fn foreign_secret_fault(
    field: &str,
    secret: Option<&SecretReference>,
    home: &str,
) -> Option<Fault> {
    let is_foreign = secret.is_some_and(|it| !it.namespace.is_empty() && it.namespace != home);
    is_foreign.then(|| Fault::new(field, "must be in the host's namespace"))
}

pub fn image_faults(image: &Image) -> impl Iterator<Item = Fault> {
    let checksum = checksum_fault(image, image.format != Some(ImageFormat::LiveIso));
    url_fault("spec.image.url", &image.url).into_iter().chain(checksum)
}

/// Settings that cannot work with each other, or with this kind of BMC.
pub fn conflicts(host: &Value, spec: &BareMetalHostSpec, bmc: Option<&Bmc>) -> Vec<Fault> {
    let mac = &spec.boot_mac_address;
    let lacks_mac = bmc.is_some() && mac.is_empty();
    let ipmi = bmc.is_some_and(|bmc| !bmc.speaks_redfish());
    let secure_boot = spec.boot_mode == Some(BootMode::UefiSecureBoot);
    let fast = spec.inspection_mode == Some(InspectionMode::Fast);
    with_phases(those_that_hold([
        (bmc.is_some() && !mac.is_empty() && !is_mac(mac), MAC, "is not a MAC address"),
        (lacks_mac && bmc.is_some_and(Bmc::is_libvirt), MAC, "is required for libvirt"),
        (lacks_mac && inspection_is_disabled(host), MAC, "is required when inspection is disabled"),
        (ipmi && secure_boot, "spec.bootMode", "asks for secure boot, which needs a Redfish BMC"),
        (ipmi && fast, "spec.inspectionMode", "is fast, which needs a Redfish BMC"),
        (
            spec.disable_power_off && !spec.online,
            "spec.disablePowerOff",
            "needs spec.online to be true",
        ),
    ]))
}

/// An OCI image brings its own digest. Any other may be `required` to have a checksum.
pub fn checksum_fault(image: &Image, required: bool) -> Option<Fault> {
    let why = match (image.url.starts_with("oci://"), image.checksum.is_empty()) {
        (true, false) => "must be empty for an oci:// image",
        (false, true) if required => "is required",
        _ => return None,
    };
    Some(Fault::new("spec.image.checksum", why))
}

fn interface_faults(interfaces: &[NetworkInterface]) -> Vec<Fault> {
    let mut seen = BTreeSet::new();
    let check =
        |(index, NetworkInterface { name, mac_address, .. }): (usize, &NetworkInterface)| {
            let why = if name.is_empty() == mac_address.is_empty() {
                "needs either a name or a macAddress"
            } else if !seen.insert(format!("{name}{mac_address}").to_ascii_lowercase()) {
                "repeats an earlier interface"
            } else {
                return None;
            };
            Some(Fault::new(format!("spec.networkInterfaces[{index}]"), why))
        };
    interfaces.iter().enumerate().filter_map(check).collect()
}

/// The stored status decides. An update through this route cannot change it.
fn change_faults(old: &Value, new: &Value) -> Vec<Fault> {
    let texts =
        |pointer| [old, new].map(|it| it.pointer(pointer).and_then(Value::as_str).unwrap_or(""));
    let ([old_address, address], [old_mac, mac]) =
        (texts("/spec/bmc/address"), texts("/spec/bootMACAddress"));
    let [was_external, is_external] =
        [old, new].map(|it| it["spec"]["externallyProvisioned"] == true);
    let state = meta::state_of(old);
    let may_move = state == HostState::Registering
        || meta::operational_status(old) == OperationalStatus::Detached;
    those_that_hold([
        (
            !old_address.is_empty() && address != old_address && !may_move,
            "spec.bmc.address",
            "can change only while the host is registering or detached",
        ),
        (
            !old_mac.is_empty() && !mac.eq_ignore_ascii_case(old_mac),
            MAC,
            "cannot change once it is set",
        ),
        (
            is_external
                && !was_external
                && !matches!(state, HostState::Available | HostState::Unmanaged),
            "spec.externallyProvisioned",
            "can be turned on only while the host is available or unmanaged",
        ),
    ])
}
