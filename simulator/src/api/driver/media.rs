//! Virtual media. Nothing is downloaded: a drive holds the URL that the client gave.

use http::StatusCode;
use pyrite_api_spec::admin::Drive;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::json;

use super::{Lock, manage, unsupported};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal, listed};
use crate::world::{Machine, Protocol, Severity, World, locate_image};

const DRIVES: [(Drive, [&str; 2]); 2] =
    [(Drive::Cdrom, ["CD", "DVD"]), (Drive::Floppy, ["Floppy", "USBStick"])];
const WEB_SCHEMES: [&str; 2] = ["http", "https"];
/// These pass the check and then fail: Ironic 39 loses `image_download_source`, and always downloads.
const SHARE_SCHEMES: [&str; 3] = ["nfs", "cifs", "smb"];

fn drive_for(device_type: &str) -> Refusable<Drive> {
    match device_type {
        "cdrom" => Ok(Drive::Cdrom),
        "floppy" | "disk" => Ok(Drive::Floppy),
        _ => Err(Refusal::invalid("Invalid device type. Use: cdrom, disk, floppy.")),
    }
}

pub fn list(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    if manage(world, id, Lock::Shared)? != Protocol::Redfish {
        return Err(unsupported(world, id, "virtual media"));
    }
    let media = &world.through_bmc(id)?.shown.controls.media;
    Reply::ok(&DRIVES.map(|(drive, types)| {
        let image = media.get(&drive).map(String::as_str);
        json!({"media_types": types, "inserted": image.is_some(), "image": image.unwrap_or("")})
    }))
}

pub fn attach(world: &mut World, call: &Call) -> Refusable<Reply> {
    let medium = call.request.body()?;
    let text = |key| medium.get(key).and_then(|value| value.as_str());
    let drive = drive_for(text("device_type").unwrap_or_default())?;
    let url = text("image_url").unwrap_or_default();
    let scheme = url.trim_start().split_once(':').unwrap_or_default().0.to_ascii_lowercase();
    let is_share = SHARE_SCHEMES.contains(&scheme.as_str());
    if !is_share && !WEB_SCHEMES.contains(&scheme.as_str()) {
        let schemes = listed(WEB_SCHEMES.iter().chain(&SHARE_SCHEMES));
        return Err(Refusal::invalid(format!("The scheme of image_url is none of {schemes}.")));
    }
    let found = locate_image(&world.settings, url);
    change(world, call, "attached", |machine| {
        if is_share {
            return Err(Refusal::invalid(format!("Ironic cannot download from {scheme}.")));
        }
        found.map_err(|cause| Refusal::invalid(format!("The download failed: {cause}.")))?;
        machine.shown.controls.media.insert(drive, url.to_owned());
        Ok(())
    })
}

pub fn detach(world: &mut World, call: &Call) -> Refusable<Reply> {
    let drives: Vec<_> = match call.args.words("device_types") {
        Some(types) => types.into_iter().map(drive_for).collect::<Refusable<_>>()?,
        None => DRIVES.map(|(drive, _)| drive).into(),
    };
    change(world, call, "detached", |machine| {
        drives.into_iter().for_each(|drive| machine.eject(drive));
        Ok(())
    })
}

/// Accepts a request whose failure shows only in `last_error`.
fn change(
    world: &mut World,
    call: &Call,
    done: &str,
    apply: impl FnOnce(&mut Machine) -> Refusable,
) -> Refusable<Reply> {
    let id = call.node(world)?;
    let protocol = manage(world, id, Lock::Exclusive)?;
    let node = &world.nodes[id];
    if node.in_maintenance() && node.record[F::Fault] == "power failure" {
        let sentence = format!("Media cannot be {done} while the node has a power failure.");
        return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, sentence));
    }
    let outcome = match protocol {
        Protocol::Redfish => world.through_bmc(id).and_then(apply),
        _ => Err(unsupported(world, id, "virtual media")),
    };
    let error = outcome.err().map(|why| format!("Media were not {done}. {}", why.sentence));
    if let Some(error) = &error {
        world.record_history(id, Severity::Error, "UNKNOWN", error);
    }
    world.conclude(id, error);
    call.done()
}
