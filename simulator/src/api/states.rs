//! Provision and power states. Checks come in Ironic's order, since that decides the status.

use http::StatusCode;
use pyrite_api_spec::fields::{NodeField as F, RunbookField};
use pyrite_api_spec::{Microversion, PowerTarget, ProvisionState as State, Trigger, Verb};
use serde_json::Value;

use super::records::Served;
use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{View, check_shape, is_given, is_logical_name, parse_uuid};
use crate::world::{Node, Order, World};

pub fn show(world: &mut World, call: &Call) -> Refusable<Reply> {
    const FIELDS: [F; 11] = [
        F::BootMode,
        F::ConsoleEnabled,
        F::LastError,
        F::PowerState,
        F::ProvisionState,
        F::ProvisionUpdatedAt,
        F::RaidConfig,
        F::SecureBoot,
        F::TargetPowerState,
        F::TargetProvisionState,
        F::TargetRaidConfig,
    ];
    let record = &world.nodes[call.node(world)?].record;
    let mut states = View { record, fields: &FIELDS, audience: call.audience }.value();
    states.as_object_mut().map(|states| states.remove("links"));
    Reply::ok(&states)
}

fn not_now(target: &str, node: &Node) -> Refusal {
    let (uuid, state) = (node.uuid, node.state());
    Refusal::invalid(format!(
        "\"{target}\" can not be performed on node {uuid} in state \"{state}\"."
    ))
}

fn accepted(call: &Call) -> Refusable<Reply> {
    let states = call.url(format_args!("nodes/{}/states", call.ident()));
    Ok(Reply::empty(StatusCode::ACCEPTED).located(states))
}

pub fn power(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (text, id) = (call.args.text("target").unwrap_or_default(), call.node(world)?);
    let (node, timeout) = (&world.nodes[id], call.args.integer("timeout"));
    if text.starts_with("soft ") || timeout.is_some_and(|seconds| seconds != 0) {
        call.require(Microversion::SOFT_POWER, "a soft power change or a timeout")?;
    }
    if timeout.is_some_and(|seconds| seconds < 1) {
        return Err(Refusal::invalid("Expected a positive integer for timeout."));
    }
    let cleaning = matches!(node.state(), State::Cleaning | State::CleanWait);
    let target = text.parse().ok().filter(|_| !cleaning).ok_or_else(|| not_now(text, node))?;
    if matches!(target, PowerTarget::Off | PowerTarget::SoftOff)
        && node.record.flag(F::DisablePowerOff)
    {
        return Err(Refusal::conflict(format!("Node {} has disable_power_off set.", node.uuid)));
    }
    world.require_conductor(&node.record, StatusCode::NOT_FOUND)?;
    world.order_power(id, target)?;
    accepted(call)
}

pub fn provision(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (text, id) = (call.args.text("target").unwrap_or_default(), call.node(world)?);
    let (node, verb) = (&world.nodes[id], text.parse::<Verb>().ok());
    match verb {
        // Ironic looks at the version of its two newest verbs last, and misspells `undeploy`.
        Some(Verb::Unhold | Verb::Service | Verb::Undeploy) => {}
        None if text == "delete" => call.require(Verb::Undeploy.since(), text)?,
        Some(verb) => call.require(verb.since(), text)?,
        None => {}
    }
    if matches!(verb, Some(Verb::Active | Verb::Rebuild)) && node.in_maintenance() {
        let sentence = format!("Node {} cannot be provisioned in maintenance mode.", node.uuid);
        return Err(Refusal::invalid(sentence));
    }
    let allowed = |verb: &Verb| node.state().after(Trigger::Ask(verb.canonical())).is_some();
    let Some(verb) = verb.filter(allowed) else {
        // A locked node may be about to reach a state that allows the verb.
        node.check_unlocked()?;
        return Err(not_now(text, node));
    };
    let order = order(world, call, node, verb)?;
    world.require_conductor(&node.record, StatusCode::NOT_FOUND)?;
    world.order(id, order)?;
    accepted(call)
}

/// Refuses an argument that is given with a verb other than those that take it.
fn only_with(verb: Verb, verbs: &[Verb], name: &str, is_given: bool) -> Refusable {
    if !is_given || verbs.contains(&verb) {
        return Ok(());
    }
    let verbs: Vec<_> = verbs.iter().map(Verb::to_string).collect();
    Err(Refusal::invalid(format!("{name} goes only with {}.", verbs.join(" and "))))
}

/// The arguments of a verb. As in Ironic, `deploy` takes none of those that `active` takes.
fn order(world: &World, call: &Call, node: &Node, verb: Verb) -> Refusable<Order> {
    const DEPLOYING: &[Verb] = &[Verb::Active, Verb::Rebuild];
    let given = |name: &str| Some(call.args.value(name)).filter(|value| is_given(value));
    if let Some(drive) = given("configdrive") {
        only_with(verb, DEPLOYING, "configdrive", true)?;
        check_config_drive(call.version(), verb, drive)
            .map_err(|why| Refusal::invalid(format!("Invalid configdrive: {why}.")))?;
    }
    let name = match verb {
        Verb::Clean => "clean_steps",
        Verb::Service => "service_steps",
        _ => "deploy_steps",
    };
    let (steps, disable_ramdisk) = match given("runbook").and_then(Value::as_str) {
        Some(ident) => {
            let (steps, disable_ramdisk) = runbook(world, call, node, ident)?;
            only_with(verb, &[Verb::Clean, Verb::Service], "runbook", true)?;
            if given(name).is_some() {
                return Err(Refusal::invalid(format!("Give {name} or a runbook, but not both.")));
            }
            (Some(steps), Some(disable_ramdisk))
        }
        None => (given(name), call.args.flag("disable_ramdisk")),
    };
    match disable_ramdisk.map(|_| verb) {
        Some(Verb::Clean) => {
            call.require(Microversion::CLEAN_WITHOUT_RAMDISK, "disable_ramdisk")?
        }
        Some(Verb::Service) => {
            call.require(Microversion::SERVICE_WITHOUT_RAMDISK, "disable_ramdisk")?
        }
        other => {
            only_with(verb, &[Verb::Clean, Verb::Service], "disable_ramdisk", other.is_some())?
        }
    }
    only_with(verb, &[Verb::Clean], "clean_steps", given("clean_steps").is_some())?;
    if given("deploy_steps").is_some() {
        call.require(Microversion::DEPLOY_STEPS, "deploy_steps")?;
        only_with(verb, DEPLOYING, "deploy_steps", true)?;
    }
    let password = call.args.text("rescue_password");
    only_with(verb, &[Verb::Rescue], "rescue_password", password.is_some())?;
    match (verb, node.state()) {
        (Verb::Abort, State::InspectWait) => {
            call.require(Microversion::ABORT_INSPECTION, "aborting an inspection")?;
        }
        (Verb::Abort, State::DeployWait) => {
            call.require(Microversion::ABORT_DEPLOYMENT, "aborting a deployment")?;
        }
        // Any version may send it to an Ironic that knows it.
        (Verb::Undeploy, _) if world.settings.max_version >= verb.since() => {}
        _ => call.require(verb.since(), verb.into())?,
    }
    only_with(verb, &[Verb::Service], "service_steps", given("service_steps").is_some())?;

    let missing = |name| Err(Refusal::invalid(format!("\"{name}\" is required for {verb}.")));
    let password = password.unwrap_or_default();
    match (verb, steps) {
        (Verb::Rescue, _) if password.trim().is_empty() => return missing("rescue_password"),
        (Verb::Clean | Verb::Service, None) => return missing(name),
        (Verb::Clean | Verb::Service, Some(steps)) => check_steps(world, call, name, steps)?,
        (_, Some(steps)) => check_shape(name, "DeploySteps", steps)?,
        (_, None) => {}
    }
    // By default Ironic lets no step hand raw bytes to a BMC.
    let mut each = steps.and_then(Value::as_array).into_iter().flatten();
    if each.any(|step| step["interface"] == "vendor" && step["step"] == "send_raw") {
        return Err(Refusal::invalid(format!(
            "The step vendor.send_raw is not allowed in {name}."
        )));
    }
    Ok(Order {
        verb: verb.canonical(),
        steps: steps.cloned().unwrap_or_default(),
        config_drive: given("configdrive").cloned(),
        disable_ramdisk,
        rescue_password: password.to_owned(),
    })
}

/// The steps and `disable_ramdisk` of a runbook that the node's traits allow.
fn runbook<'a>(
    world: &'a World,
    call: &Call,
    node: &Node,
    ident: &str,
) -> Refusable<(&'a Value, bool)> {
    call.require(Microversion::RUNBOOKS, "runbook")?;
    if !is_logical_name(ident) {
        return Err(Refusal::invalid(format!("Expected a name or a UUID for runbook: {ident}")));
    }
    let runbook = &world.tables.runbooks[RunbookField::find(world, call, ident)?];
    let traits: Vec<_> = if call.version() < Microversion::RUNBOOK_TRAITS {
        runbook.text(RunbookField::Name).into_iter().collect()
    } else {
        runbook.words(RunbookField::Traits).collect()
    };
    if !traits.iter().any(|name| node.has_trait(name)) {
        let (uuid, traits) = (node.uuid, traits.join(", "));
        let sentence =
            format!("Runbook {ident} is for nodes with a trait of [{traits}]; {uuid} has none.");
        return Err(Refusal::invalid(sentence));
    }
    Ok((&runbook[RunbookField::Steps], runbook.flag(RunbookField::DisableRamdisk)))
}

fn check_steps(world: &World, call: &Call, name: &str, steps: &Value) -> Refusable {
    check_shape(name, "Steps", steps)?;
    let steps = steps.as_array().into_iter().flatten();
    let on_children = steps.filter(|step| step["execute_on_child_nodes"] == true);
    for child in
        on_children.filter_map(|step| step["limit_child_node_execution"].as_array()).flatten()
    {
        let uuid = child.as_str().filter(|text| parse_uuid(text).is_some());
        let uuid =
            uuid.ok_or_else(|| Refusal::invalid("limit_child_node_execution takes UUIDs."))?;
        call.node_called(world, uuid)?;
    }
    Ok(())
}

fn check_config_drive(
    version: Microversion,
    verb: Verb,
    drive: &Value,
) -> Result<(), &'static str> {
    let base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=\r\n\t ".contains(&byte);
    let well_formed = |(name, part): (&String, &Value)| match name.as_str() {
        "meta_data" | "network_data" => part.is_object(),
        "vendor_data" => part.is_object() && version >= Microversion::VENDOR_DATA,
        "user_data" => !part.is_number() && !part.is_boolean(),
        _ => false,
    };
    match drive {
        _ if verb == Verb::Rebuild && version < Microversion::REBUILD_CONFIG_DRIVE => {
            Err("rebuild takes none at this API version")
        }
        Value::String(text) if text.contains("://") || text.bytes().all(base64) => Ok(()),
        Value::Object(_) if version < Microversion::JSON_CONFIG_DRIVE => {
            Err("it cannot be an object at this API version")
        }
        Value::Object(parts) if parts.iter().all(well_formed) => Ok(()),
        _ => Err("give a URL, base64, or meta_data, network_data, user_data and vendor_data"),
    }
}
