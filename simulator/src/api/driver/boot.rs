//! How a server boots: from which device, in which mode, and whether securely.

use pyrite_api_spec::admin::{BootDevice, Server};
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::{Lock, acquire, manage, management, unsupported};
use crate::api::{Call, Reply};
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::Id;
use crate::world::{Protocol, World};

/// The BIOS setting that holds the mode.
const MODE_SETTING: &str = "BootMode";

fn supported(protocol: Protocol) -> &'static [BootDevice] {
    use BootDevice::*;
    match protocol {
        Protocol::None => &[Pxe],
        Protocol::Ipmi => &[Pxe, Disk, Cdrom, Bios, Safe],
        Protocol::Redfish => &[Pxe, Disk, Cdrom, Bios, UefiHttp],
    }
}

pub fn devices(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    acquire(world, id, Lock::Shared)?;
    Reply::ok(&json!({"supported_boot_devices": supported(management(world, id))}))
}

pub fn device(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    let (device, persistent) = if manage(world, id, Lock::Exclusive)? == Protocol::None {
        (BootDevice::Pxe, false)
    } else {
        let controls = &world.through_bmc(id)?.controls;
        (controls.boot_once.unwrap_or(controls.boot_device), controls.boot_once.is_none())
    };
    Reply::ok(&json!({"boot_device": device, "persistent": persistent}))
}

pub fn set_device(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    let protocol = manage(world, id, Lock::Exclusive)?;
    let device = call.args.text("boot_device").and_then(|name| name.parse().ok());
    let device = device.filter(|device| supported(protocol).contains(device)).ok_or_else(|| {
        Refusal::invalid(format!("Invalid boot device. Use: {}.", listed(supported(protocol))))
    })?;
    if protocol != Protocol::None {
        let controls = &mut world.through_bmc(id)?.controls;
        match call.args.flag("persistent") {
            Some(true) => (controls.boot_device, controls.boot_once) = (device, None),
            _ => controls.boot_once = Some(device),
        }
    }
    call.done()
}

fn is_uefi(server: &Server) -> bool {
    server.bios.get(MODE_SETTING).is_none_or(|mode| mode == "Uefi")
}

pub fn set_mode(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    call.check_versions()?;
    let (uefi, setting) = match call.args.text("target") {
        Some("uefi") => (true, "Uefi"),
        Some("bios") => (false, "Bios"),
        _ => return Err(Refusal::invalid("Invalid boot mode. Use: bios, uefi.")),
    };
    change(world, call, id, F::BootMode, |server| {
        let differs = is_uefi(server) != uefi;
        if differs {
            server.bios.insert(MODE_SETTING.to_owned(), setting.to_owned());
        }
        Ok(differs)
    })
}

pub fn set_secure(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    call.check_versions()?;
    let wanted = call.args.flag("target");
    let wanted = wanted.ok_or_else(|| Refusal::invalid("target is true or false."))?;
    change(world, call, id, F::SecureBoot, |server| {
        let differs = server.controls.secure_boot != wanted;
        if differs && !is_uefi(server) {
            return Err(Refusal::invalid("Secure boot needs the boot mode uefi."));
        }
        server.controls.secure_boot = wanted;
        Ok(differs)
    })
}

/// Accepts a request whose outcome shows in `field` or in `last_error`. `apply` says whether the
/// server changed: if not, Ironic leaves the field as it is, even when that is out of date.
fn change(
    world: &mut World,
    call: &Call,
    id: Id,
    field: F,
    apply: impl FnOnce(&mut Server) -> Refusable<bool>,
) -> Refusable<Reply> {
    use pyrite_api_spec::ProvisionState::{CleanHold, DeployHold};
    let state = world.nodes[id].state();
    if state.is_transient() && !matches!(state, CleanHold | DeployHold) {
        return Err(Refusal::conflict(format!("{field} cannot change in state \"{state}\".")));
    }
    let outcome = match manage(world, id, Lock::Exclusive)? {
        Protocol::Redfish => world.through_bmc(id).and_then(apply),
        _ => Err(unsupported(world, id, field.into())),
    };
    let record = &mut world.nodes[id].record;
    if outcome == Ok(true) {
        record.set(field, Value::clone(call.args.value("target")));
    }
    let error = outcome.err().map(|why| format!("{field} was not changed. {}", why.sentence));
    record.set(F::LastError, error);
    Ok(call.done()?.located(call.url(format_args!("nodes/{}/states", call.ident()))))
}
