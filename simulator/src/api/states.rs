//! Provision and power states. Checks come in Ironic's order, since that decides the status.

use http::StatusCode;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{Microversion, PowerTarget, ProvisionState as State, Trigger, Verb};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::{View, is_given};
use crate::world::{Node, Order, Step, World};

const STEP_INTERFACES: [&str; 7] =
    ["bios", "deploy", "firmware", "management", "power", "raid", "vendor"];

/// The arguments of a verb, and the verbs that take each.
const ARGUMENTS: &[(&str, &[Verb])] = &[
    ("configdrive", &[Verb::Active, Verb::Rebuild]),
    ("deploy_steps", &[Verb::Active, Verb::Rebuild]),
    ("clean_steps", &[Verb::Clean]),
    ("service_steps", &[Verb::Service]),
    ("disable_ramdisk", &[Verb::Clean, Verb::Service]),
    ("rescue_password", &[Verb::Rescue]),
    ("runbook", &[Verb::Clean, Verb::Service]),
];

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
    let mut states = json!(View { record, fields: &FIELDS, audience: call.audience });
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
    world.order_power(id, target)?;
    accepted(call)
}

pub fn provision(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (text, id) = (call.args.text("target").unwrap_or_default(), call.node(world)?);
    let (node, asked) = (&world.nodes[id], text.parse::<Verb>().ok());
    if let Some(verb) = asked {
        call.require(verb.since(), text)?;
    }
    let (verb, state) = (asked.map(Verb::canonical), node.state());
    if matches!(verb, Some(Verb::Active | Verb::Rebuild)) && node.in_maintenance() {
        let sentence = format!("Node {} cannot be provisioned in maintenance mode.", node.uuid);
        return Err(Refusal::invalid(sentence));
    }
    let Some(verb) = verb.filter(|&verb| state.after(Trigger::Ask(verb)).is_some()) else {
        // A locked node may be about to reach a state that allows the verb.
        node.check_unlocked()?;
        return Err(not_now(text, node));
    };
    match (verb, state) {
        (Verb::Abort, State::InspectWait) => {
            call.require(Microversion::ABORT_INSPECTION, "aborting an inspection")?;
        }
        (Verb::Abort, State::DeployWait) => {
            call.require(Microversion::ABORT_DEPLOYMENT, "aborting a deployment")?;
        }
        _ => {}
    }
    world.order(id, order(call, verb)?)?;
    accepted(call)
}

fn order(call: &Call, verb: Verb) -> Refusable<Order> {
    let given = |name: &str| Some(call.args.value(name)).filter(|value| is_given(value));
    for (name, verbs) in ARGUMENTS {
        if given(name).is_some() && !verbs.contains(&verb) {
            return Err(Refusal::invalid(format!("{name} goes only with {}.", listed(*verbs))));
        }
    }
    if let Some(runbook) = given("runbook") {
        return Err(Refusal::not_found("Runbook", runbook));
    }
    let required = |name| {
        given(name).ok_or_else(|| Refusal::invalid(format!("\"{name}\" is required for {verb}.")))
    };
    let steps = match (verb, given("deploy_steps")) {
        (Verb::Clean, _) => steps(required("clean_steps")?, false)?,
        (Verb::Service, _) => steps(required("service_steps")?, false)?,
        (Verb::Rescue, _) => required("rescue_password").map(|_| Vec::new())?,
        (_, Some(deploy_steps)) => {
            call.require(Microversion::DEPLOY_STEPS, "deploy_steps")?;
            steps(deploy_steps, true)?
        }
        _ => Vec::new(),
    };
    if let Some(flag) = given("disable_ramdisk") {
        let since = match verb {
            Verb::Clean => Microversion::CLEAN_WITHOUT_RAMDISK,
            _ => Microversion::SERVICE_WITHOUT_RAMDISK,
        };
        call.require(since, "disable_ramdisk")?;
        flag.as_bool()
            .ok_or_else(|| Refusal::invalid("Expected a boolean for disable_ramdisk."))?;
    }
    let config_drive = given("configdrive");
    if let Some(drive) = config_drive {
        check_config_drive(call.version(), verb, drive)
            .map_err(|why| Refusal::invalid(format!("Invalid configdrive: {why}.")))?;
    }
    let disable_ramdisk = given("disable_ramdisk").is_some();
    Ok(Order { verb, steps, config_drive: config_drive.cloned(), disable_ramdisk })
}

fn steps(list: &Value, prioritised: bool) -> Refusable<Vec<Step>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Asked {
        interface: String,
        step: String,
        args: Option<Map<String, Value>>,
        priority: Option<u64>,
        #[serde(rename = "execute_on_child_nodes")]
        _on_children: Option<bool>,
        #[serde(rename = "limit_child_node_execution")]
        _children: Option<Vec<String>>,
    }
    let step = |asked: Asked| {
        let complete = !prioritised || (asked.priority.is_some() && asked.args.is_some());
        let valid =
            complete && !asked.step.is_empty() && STEP_INTERFACES.contains(&&*asked.interface);
        let step = Step::new(&asked.interface, &asked.step, asked.priority);
        valid.then_some(Step { args: asked.args, ..step })
    };
    let steps = Vec::<Asked>::deserialize(list).ok();
    steps.and_then(|steps| steps.into_iter().map(step).collect()).ok_or_else(|| {
        let more = if prioritised { ", args and a priority" } else { " and any args" };
        let interfaces = listed(STEP_INTERFACES);
        Refusal::invalid(format!("Each step needs an interface ({interfaces}), a step{more}."))
    })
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
