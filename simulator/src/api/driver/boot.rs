//! How a server boots: from which device, in which mode, and whether securely.

use pyrite_api_spec::admin::BootDevice;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::json;

use super::{Lock, acquire, manage, unsupported};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::Id;
use crate::world::{Machine, Protocol, World};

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
    Reply::ok(&json!({"supported_boot_devices": supported(world.management(id))}))
}

pub fn device(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    let (device, persistent) = if manage(world, id, Lock::Exclusive)? == Protocol::None {
        (BootDevice::Pxe, false)
    } else {
        let machine = world.through_bmc(id)?;
        (machine.next_boot_device(), machine.shown.controls.boot_once.is_none())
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
        let controls = &mut world.through_bmc(id)?.shown.controls;
        match call.args.flag("persistent") {
            Some(true) => (controls.boot_device, controls.boot_once) = (device, None),
            _ => controls.boot_once = Some(device),
        }
    }
    call.done()
}

pub fn set_mode(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    call.check_versions()?;
    let mode = call.args.text("target").filter(|mode| ["bios", "uefi"].contains(mode));
    let mode = mode.ok_or_else(|| Refusal::invalid("Invalid boot mode. Use: bios, uefi."))?;
    change(world, call, id, F::BootMode, |machine| Ok(machine.set_boot_mode(mode)))
}

pub fn set_secure(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    call.check_versions()?;
    let wanted = call.args.flag("target");
    let wanted = wanted.ok_or_else(|| Refusal::invalid("target is true or false."))?;
    change(world, call, id, F::SecureBoot, |machine| {
        machine.set_secure_boot(wanted).map_err(Refusal::invalid)
    })
}

/// Accepts a request whose outcome shows in `field` or in `last_error`. `apply` says whether the
/// server changed: if not, Ironic leaves the field as it is, even when that is out of date.
fn change(
    world: &mut World,
    call: &Call,
    id: Id,
    field: F,
    apply: impl FnOnce(&mut Machine) -> Refusable<bool>,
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
    if outcome == Ok(true) {
        world.nodes[id].record.set(field, call.args.value("target").clone());
    }
    let error = outcome.err().map(|why| format!("{field} was not changed. {}", why.sentence));
    world.conclude(id, error);
    Ok(call.done()?.located(call.url(format_args!("nodes/{}/states", call.ident()))))
}
