//! What a client that plays the agent calls, and the inventory that an inspection leaves.

use std::collections::BTreeSet;

use http::StatusCode;
use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::fields::{NodeField as F, PortField};
use pyrite_api_spec::{Gather, Microversion as V};
use serde_json::{Value, json};

use super::{Call, Reply, Request};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, View, mac};
use crate::world::{Findings, Heartbeat, World};

const SHOWN_TO_AGENT: &[F] = &[F::Uuid, F::Properties, F::InstanceInfo, F::DriverInternalInfo];

pub fn inventory(world: &mut World, call: &Call) -> Refusable<Reply> {
    let node = &world.nodes[call.node(world)?];
    let missing = || Refusal::not_found("The inventory of node", node.uuid);
    Reply::ok(node.inventory.as_ref().ok_or_else(missing)?)
}

/// These routes need no login, so Ironic does not say why it found no node.
fn no_node() -> Refusal {
    Refusal::not_found("A node", "that expects this agent")
}

/// The node that has ports with any of these addresses, unless there are several.
fn owner(world: &World, macs: &[String]) -> Refusable<Option<Id>> {
    let ports = macs.iter().filter_map(|mac| world.tables.ports.find(PortField::Address, mac));
    let uuids = ports.filter_map(|port| world.tables.ports[port].text(PortField::NodeUuid));
    only(uuids.filter_map(|uuid| world.nodes.find(F::Uuid, uuid)).gather())
}

fn only(nodes: BTreeSet<Id>) -> Refusable<Option<Id>> {
    if nodes.len() > 1 { Err(no_node()) } else { Ok(nodes.first().copied()) }
}

fn named(world: &World, uuid: Option<&str>) -> Refusable<Option<Id>> {
    uuid.map(|uuid| world.nodes.find(F::Uuid, uuid).ok_or_else(no_node)).transpose()
}

pub fn lookup(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.check_versions()?;
    let macs: Vec<_> = call.args.words("addresses").into_iter().flatten().filter_map(mac).collect();
    let id = match named(world, call.args.text("node_uuid"))? {
        Some(id) => id,
        None if macs.is_empty() => {
            return Err(Refusal::invalid("A look-up needs node_uuid or a MAC in addresses."));
        }
        None => owner(world, &macs)?.ok_or_else(no_node)?,
    };
    if !world.expects_lookup(id)? {
        return Err(no_node());
    }
    let token = if call.version() >= V::AGENT_TOKEN {
        // The one read that changes a node.
        world.revision += 1;
        world.hand_out_token(id)?
    } else {
        world.nodes[id].agent_token().clone()
    };
    Reply::ok(&welcome(world, call, id, token))
}

/// An agent's node, and the configuration that Ironic has for agents by default.
fn welcome(world: &World, call: &Call, id: Id, token: Value) -> Value {
    let node = &world.nodes[id];
    json!({
        "node": View { record: &node.record, fields: SHOWN_TO_AGENT, audience: call.audience }.value(),
        "config": {
            "agent_containers": {
                "allow_arbitrary_containers": false,
                "allowed_containers": [],
                "container_steps_file": "/etc/ironic-python-agent.d/mysteps.yaml",
                "pull_options": [],
                "run_options": ["--rm", "--network=host"],
                "runner": "podman",
            },
            "agent_md5_checksum_enable": true,
            "agent_skip_bmc_detect": node.interface(F::ManagementInterface).ends_with("redfish"),
            "agent_token": token,
            "agent_token_required": true,
            "disable_deep_image_inspection": false,
            "enable_bios_bootloader_install": false,
            "heartbeat_timeout": 300,
            "metrics": {
                "backend": "noop",
                "global_prefix": null,
                "prepend_host": false,
                "prepend_host_reverse": true,
                "prepend_uuid": false,
            },
            "metrics_statsd": {"statsd_host": "localhost", "statsd_port": 8125},
            "permitted_image_formats": ["raw", "gpt", "qcow2", "iso"],
            "tls_cipher_suites": null,
            "tls_min_version": "1.3",
        },
    })
}

pub fn heartbeat(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.check_versions()?;
    let text = |name| call.args.text(name);
    let filled = |name| text(name).filter(|text| !text.is_empty());
    let (status, message) = (text("agent_status"), filled("agent_status_message"));
    for (name, given, since) in [
        ("agent_version", filled("agent_version"), V::AGENT_VERSION),
        ("agent_status", filled("agent_status"), V::AGENT_STATUS),
        ("agent_status_message", message, V::AGENT_STATUS),
        ("agent_verify_ca", text("agent_verify_ca"), V::AGENT_CERTIFICATE),
    ] {
        given.map_or(Ok(()), |_| call.require(since, name)).map_err(Refusal::in_body)?;
    }
    let id = call.node(world)?;
    let url = text("callback_url").ok_or_else(|| Refusal::crash("a null callback_url"))?;
    let url =
        callback_url(url).ok_or_else(|| Refusal::invalid("callback_url is not an HTTP URL."))?;
    let token = text("agent_token").ok_or_else(|| Refusal::invalid("agent_token is missing."))?;
    if status.is_some_and(|status| !["start", "end", "error"].contains(&status)) {
        return Err(Refusal::invalid("agent_status must be start, end or error."));
    }
    let version = text("agent_version");
    if version.is_none() && status.is_none() {
        return Err(Refusal::invalid("A heartbeat needs agent_version or agent_status."));
    }
    let certificate = filled("agent_verify_ca");
    world.take_heartbeat(id, &Heartbeat { url, token, version, certificate, status, message })?;
    call.done()
}

/// The URL as Ironic keeps it. It looks at little but the scheme, and lets an empty one pass.
fn callback_url(given: &str) -> Option<String> {
    if given.is_empty() {
        return Some(String::new());
    }
    let text = given.trim_start_matches(|c| c <= ' ').replace(['\t', '\r', '\n'], "");
    let (scheme, rest) = text.split_once(':')?;
    let scheme = scheme.to_ascii_lowercase();
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let host = rest.strip_prefix("//").and_then(|rest| rest.split(['/', '?', '#']).next());
    let is_closed = host.is_none_or(|host| host.contains('[') == host.contains(']'));
    let rest = rest.strip_suffix('#').unwrap_or(rest);
    let rest = rest.strip_suffix('?').unwrap_or(rest);
    (is_scheme && is_closed && scheme.contains("http")).then(|| format!("{scheme}:{rest}"))
}

pub fn continue_inspection(world: &mut World, call: &Call) -> Refusable<Reply> {
    let uuid = call.args.text("node_uuid");
    // Agents that were written for ironic-inspector name no version.
    let is_legacy = call.version() == V::OLDEST && uuid.is_none();
    if !is_legacy {
        call.check_versions()?;
    }
    let findings = Findings::handed_in(call.request.body()?);
    let id = inspected_node(world, uuid, &findings.inventory)?;
    let reply = if is_legacy {
        json!({"uuid": world.nodes[id].record.uuid()})
    } else {
        let token = world.hand_out_token(id)?;
        welcome(world, call, id, token)
    };
    world.take_findings(id, findings)?;
    Ok(Reply::json(StatusCode::ACCEPTED, &reply))
}

/// The node whose inventory this is, if the request does not name it.
pub fn reporter(world: &World, request: &Request) -> Option<Id> {
    inspected_node(world, None, &request.body().ok()?["inventory"]).ok()
}

/// The waiting node on which the UUID, the MACs and the BMC's addresses agree.
fn inspected_node(world: &World, uuid: Option<&str>, inventory: &Value) -> Refusable<Id> {
    let interfaces = inventory["interfaces"].as_array().into_iter().flatten();
    let macs: Vec<_> = interfaces.filter_map(|nic| mac(nic["mac_address"].as_str()?)).collect();
    let bmcs = ["bmc_address", "bmc_v6address"].map(|key| inventory[key].as_str());
    let bmcs: Vec<_> = bmcs.into_iter().flatten().filter(|bmc| !bmc.is_empty()).collect();
    if uuid.is_none() && macs.is_empty() && bmcs.is_empty() {
        return Err(Refusal::invalid("Give node_uuid, a MAC address or the BMC's address."));
    }
    let waits = |id: &Id| world.nodes[*id].state() == ProvisionState::InspectWait;
    let known = only(named(world, uuid)?.into_iter().chain(owner(world, &macs)?).collect())?;
    let has_bmc = |id: &Id| bmcs.iter().any(|bmc| world.nodes[*id].answers_to_bmc(bmc));
    let by_bmc: BTreeSet<Id> = world.nodes.ids().into_iter().filter(has_bmc).filter(waits).gather();
    let found = match known {
        Some(id) => Some(id).filter(|id| by_bmc.is_empty() || by_bmc.contains(id)),
        None => only(by_bmc)?,
    };
    found.filter(waits).ok_or_else(no_node)
}
