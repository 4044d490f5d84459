//! What someone in front of a server would use: its console, its lights and its NMI button.

use pyrite_api_spec::admin::Light;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::json;

use super::{Lock, acquire, manage, unsupported};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::Id;
use crate::world::{Protocol, World};

const STATES: &[Light] = &[Light::Blinking, Light::Off, Light::On];

pub fn console(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    acquire(world, id, Lock::Shared)?;
    let enabled = world.nodes[id].record.flag(F::ConsoleEnabled);
    if enabled {
        world.validate(id, F::ConsoleInterface).map_err(Refusal::invalid)?;
    }
    // The only console is the fake one, which has no address.
    Reply::ok(&json!({"console_enabled": enabled, "console_info": enabled.then(|| json!({}))}))
}

pub fn set_console(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (id, enabled) = (call.node(world)?, call.args.flag("enabled"));
    acquire(world, id, Lock::Shared)?;
    world.validate(id, F::ConsoleInterface).map_err(Refusal::invalid)?;
    let before = world.nodes[id].record.flag(F::ConsoleEnabled);
    if enabled != Some(before) {
        world.lock_briefly(id)?;
        // Ironic accepts null, and its worker then fails to store it.
        let error = "Async execution of _set_console_mode failed with error: Field \
            `console_enabled' cannot be None";
        world.nodes[id].record.set(F::ConsoleEnabled, enabled.unwrap_or(before));
        world.nodes[id].record.set(F::LastError, enabled.is_none().then_some(error));
    }
    Ok(call.done()?.located(call.url(format_args!("nodes/{}/states/console", call.ident()))))
}

pub fn inject_nmi(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    if manage(world, id, Lock::Exclusive)? == Protocol::None {
        return Err(unsupported(world, id, "inject_nmi"));
    }
    let controls = &mut world.through_bmc(id)?.shown.controls;
    controls.nmis = controls.nmis.saturating_add(1);
    call.done()
}

struct Indicator {
    /// As `name@component`.
    name: String,
    readonly: bool,
    state: Light,
}

fn lights(world: &mut World, id: Id) -> Refusable<Vec<Indicator>> {
    let fake = |name: &str, readonly| Indicator { name: name.into(), readonly, state: Light::On };
    match world.management(id) {
        Protocol::None => Ok(vec![fake("led-0@chassis", true), fake("led@system", false)]),
        Protocol::Ipmi => Err(unsupported(world, id, "indicators")),
        Protocol::Redfish => {
            world.validate(id, F::ManagementInterface).map_err(Refusal::invalid)?;
            let server = &world.through_bmc(id)?.shown;
            let address = server.bmc.address.as_deref().unwrap_or_default();
            let system = address.rsplit_once('/').map_or(server.id.as_str(), |(_, system)| system);
            let (name, state) = (format!("{system}@system"), server.controls.indicator);
            Ok(vec![Indicator { name, readonly: false, state }])
        }
    }
}

pub fn indicators(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (id, node) = (call.node(world)?, call.ident());
    acquire(world, id, Lock::Shared)?;
    let describe = |Indicator { name, readonly, .. }| {
        json!({
            "name": name,
            "component": name.rsplit('@').next(),
            "readonly": readonly,
            "states": STATES.iter().filter(|&&s| !readonly || s != Light::Blinking).collect::<Vec<_>>(),
            "links": call.audience.links(&format!("nodes/{node}/management/indicators/{name}")),
        })
    };
    let indicators: Vec<_> = lights(world, id)?.into_iter().map(describe).collect();
    Reply::ok(&json!({"indicators": indicators}))
}

/// The node, and the indicator that the path names.
fn find(world: &mut World, call: &Call) -> Refusable<(Id, Indicator)> {
    let id = call.node(world)?;
    let name = call.args.text("indicator").filter(|name| name.contains('@'));
    let name = name.ok_or_else(|| Refusal::invalid("Name an indicator as name@component."))?;
    manage(world, id, Lock::Exclusive)?;
    let found = lights(world, id)?.into_iter().find(|light| light.name == name);
    Ok((id, found.ok_or_else(|| Refusal::invalid(format!("The node has no indicator {name}.")))?))
}

pub fn indicator(world: &mut World, call: &Call) -> Refusable<Reply> {
    Reply::ok(&json!({"state": find(world, call)?.1.state}))
}

pub fn set_indicator(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (id, _) = find(world, call)?;
    if world.management(id) != Protocol::Redfish {
        return Err(unsupported(world, id, "setting an indicator"));
    }
    let state = call.args.text("state").and_then(|state| state.parse().ok());
    world.through_bmc(id)?.shown.controls.indicator =
        state.ok_or_else(|| Refusal::invalid(format!("state is one of {}.", listed(STATES))))?;
    call.done()
}
