//! Replies as people read them.

use std::collections::BTreeMap;

use pyrite_api_spec::admin::routes::Operation;
use pyrite_api_spec::admin::{Entry, Event, Request};
use pyrite_scenario::{describe_effect, flow, printable};
use serde_json::{Value, json};

use super::call::Call;
use crate::table::aligned;
use crate::{Failure, print, print_json};

type Column = (&'static str, fn(&Value) -> String);

const NODES: &[Column] = &[
    ("NAME", name),
    ("STATE", |node| plain(&node["provision_state"])),
    ("TARGET", |node| plain(&node["target_provision_state"])),
    ("POWER", |node| plain(&node["power_state"]).replace("power ", "")),
    ("STEP", |node| plain(&node["step"])),
    ("NOTES", notes),
    ("LAST ERROR", |node| plain(&node["last_error"])),
];

const RULES: &[Column] = &[
    ("ID", |rule| plain(&rule["id"])),
    ("NAME", |rule| plain(&rule["name"])),
    ("WHEN", |rule| fields(&rule["when"])),
    ("THEN", effect),
    ("HITS", |rule| match &rule["times"] {
        Value::Null => plain(&rule["hits"]),
        times => format!("{}/{times}", rule["hits"]),
    }),
];

const SERVERS: &[Column] = &[
    ("ID", |server| plain(&server["id"])),
    ("NODE", |server| plain(&server["node"])),
    ("POWER", |server| plain(&server["power"])),
    ("BOOTED", |server| plain(&server["booted_from"])),
    ("BMC", |server| if server["bmc"]["reachable"] == true { "up" } else { "down" }.into()),
    ("WIPES", |server| plain(&server["counters"]["wipes"])),
    ("DEPLOYS", |server| plain(&server["counters"]["deploys"])),
    ("IMAGE", |server| plain(&server["image"])),
];

const REQUESTS: &[Column] = &[
    ("ID", |request| plain(&request["id"])),
    ("METHOD", |request| plain(&request["method"])),
    ("PATH", |request| plain(&request["path"])),
    ("TARGET", |request| plain(&request["target"])),
    ("PAUSED BY", |request| plain(&request["held_by"])),
    ("DELAYED BY", |request| plain(&request["delayed_by"])),
];

const SANDBOXES: &[Column] = &[("NAME", name), ("URL", |sandbox| plain(&sandbox["url"]))];

pub fn reply(call: &Call, reply: &Value) -> Result<(), Failure> {
    use Operation as O;
    let (one, key) = (std::slice::from_ref(reply), &call.key);
    match call.operation {
        O::Nodes => print(&table(NODES, items(&reply["nodes"]))),
        O::Rules => print(&table(RULES, items(&reply["rules"]))),
        O::Requests => print(&table(REQUESTS, items(&reply["requests"]))),
        O::ReleaseRequest => line(&format!("released request {key}")),
        O::Steps => items(&reply["steps"]).iter().try_for_each(|step| line(&plain(step))),
        O::Servers => print(&table(SERVERS, items(&reply["servers"]))),
        O::Sandboxes => print(&table(SANDBOXES, items(&reply["sandboxes"]))),
        O::AddRule | O::Rule => print(&table(RULES, one)),
        O::DeclareServer | O::ChangeServer | O::ResetServer => print(&table(SERVERS, one)),
        O::Node | O::Server | O::Config | O::Configure => print(&record(reply)),
        O::Clock | O::SetClock | O::Advance => print(&record(reply)),
        O::Journal => journal(reply),
        O::Wait if reply["uuid"].is_null() && call.query["gone"] == true => {
            line(&format!("{}{} is gone", plain(&call.query["node"]), plain(&call.query["host"])))
        }
        O::Wait if reply["uuid"].is_null() => line("the conditions hold"),
        O::Wait => line(&whereabouts(reply)),
        O::Resume => line(&format!("released {key}")),
        O::RemoveRule => line(&format!("removed rule {key}")),
        O::CreateSandbox => line(&plain(&reply["url"])),
        O::DeleteSandbox => line(&format!("removed sandbox {key}")),
        O::Restart => line(&format!("restarted Ironic ({})", fields(reply))),
        O::Reset => line("reset"),
        O::Restore => line("restored"),
        O::Snapshot | O::AdminDocument | O::IronicDocument => print_json(&format!("{reply:#}")),
    }
}

/// Puts the names of rules in place of their IDs, in a list of nodes or of requests.
pub fn name_rules(listing: &mut Value, rules: &Value) {
    let named = items(&rules["rules"]).iter().filter(|rule| rule["name"].is_string());
    let names: BTreeMap<_, _> = named.map(|rule| (rule["id"].as_u64(), &rule["name"])).collect();
    let rows =
        listing.as_object_mut().into_iter().flatten().filter_map(|(_, it)| it.as_array_mut());
    let fields = rows.flatten().filter_map(Value::as_object_mut).flatten();
    let lists = fields.filter(|(key, _)| ["held_by", "delayed_by"].contains(&key.as_str()));
    for id in lists.filter_map(|(_, ids)| ids.as_array_mut()).flatten() {
        if let Some(&name) = names.get(&id.as_u64()) {
            id.clone_from(name);
        }
    }
}

/// The end of a wait for a rule: the nodes that it holds up now.
pub fn caught(rule: &Value, nodes: &Value) -> Result<(), Failure> {
    let holds = |node: &&Value| {
        ["held_by", "delayed_by"].iter().any(|key| items(&node[key]).contains(&rule["id"]))
    };
    let caught: Vec<_> = items(&nodes["nodes"]).iter().filter(holds).map(whereabouts).collect();
    line(&if caught.is_empty() { "the conditions hold".into() } else { caught.join("; ") })
}

fn whereabouts(node: &Value) -> String {
    format!("{} is in {}", name(node), plain(&node["provision_state"]))
}

/// One node's row, the rules that hold it, and its server.
pub fn summary(uuid: &str, nodes: &Value, rules: &Value, server: Value) -> Result<(), Failure> {
    let node = items(&nodes["nodes"]).iter().find(|node| node["uuid"] == uuid);
    let holds = |rule: &&Value| node.is_some_and(|it| items(&it["held_by"]).contains(&rule["id"]));
    let holders: Vec<_> = items(&rules["rules"]).iter().filter(holds).cloned().collect();
    let mut listing = json!({"nodes": node.as_slice()});
    name_rules(&mut listing, rules);
    let tables = [
        Some(table(NODES, items(&listing["nodes"]))),
        (!holders.is_empty()).then(|| format!("Held by:\n{}", table(RULES, &holders))),
        Some(format!("Server:\n{}", table(SERVERS, &[server]))),
    ];
    print(&tables.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

pub fn line(text: &str) -> Result<(), Failure> {
    print(&(printable(text) + "\n"))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Text without its quotes, and nothing for null.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => flow(other),
    }
}

fn table(columns: &[Column], rows: &[Value]) -> String {
    let titles = columns.iter().map(|(title, _)| title.to_string()).collect();
    let cells = |row| columns.iter().map(|(_, cell)| cell(row)).collect();
    aligned(std::iter::once(titles).chain(rows.iter().map(cells)))
}

/// A line for each field that has a value, with the key that `KEY=VALUE` would use.
fn record(object: &Value) -> String {
    let is_link = |value: &Value| value[0].get("href").is_some();
    let mut rows = Vec::new();
    for (key, value) in object.as_object().into_iter().flatten() {
        match value {
            Value::Object(within) => rows.extend(
                within.iter().map(|(inner, value)| vec![format!("{key}.{inner}"), plain(value)]),
            ),
            Value::Null => {}
            Value::Array(list) if list.is_empty() || is_link(value) => {}
            _ => rows.push(vec![key.clone(), plain(value)]),
        }
    }
    aligned(rows)
}

fn name(named: &Value) -> String {
    plain(if named["name"].is_null() { &named["uuid"] } else { &named["name"] })
}

fn notes(node: &Value) -> String {
    let rules: Vec<_> = items(&node["held_by"]).iter().map(plain).collect();
    let held = (!rules.is_empty()).then(|| format!("held by rule {}", rules.join("+")));
    let flags = ["locked", "maintenance"].into_iter().filter(|&flag| node[flag] == true);
    held.into_iter().chain(flags.map(str::to_owned)).collect::<Vec<_>>().join(", ")
}

/// `{pause: true}` as `pause`, and `{delay: 2s}` as `delay: 2s`.
fn fields(object: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value {
        Value::Bool(true) => key.clone(),
        other => format!("{key}: {}", flow(other)),
    };
    object.as_object().into_iter().flatten().map(field).collect::<Vec<_>>().join(", ")
}

fn effect(rule: &Value) -> String {
    match &rule["probability"] {
        Value::Null => fields(&rule["then"]),
        chance => format!("{}, probability: {chance}", fields(&rule["then"])),
    }
}

fn journal(reply: &Value) -> Result<(), Failure> {
    if let Some(dropped @ 1..) = reply["dropped"].as_u64() {
        tracing::warn!("the journal is full, and has dropped its {dropped} oldest entries");
    }
    print(&items(&reply["entries"]).iter().map(|it| entry(it) + "\n").collect::<String>())
}

/// One line, in columns of a fixed width, since more may follow.
pub fn entry(value: &Value) -> String {
    let Ok(Entry { seq, at, node, uuid, event }) = serde_json::from_value(value.clone()) else {
        // A newer simulator may know more kinds.
        return printable(&flow(value));
    };
    let what = match event {
        Event::Request(request) => describe_request(&request),
        Event::Transition { from, to } => format!("{from} -> {to}"),
        Event::Server { event, .. } => describe_effect(&event),
        Event::Step { step } => step,
        Event::Node { event } => event.to_string(),
        Event::Rule { rule, name, then } => {
            format!("rule {} fires: {}", name.unwrap_or(rule.to_string()), fields(&json!(then)))
        }
        Event::Restart { conductor: Some(name), .. } => format!("conductor: {name}"),
        Event::Restart { database, .. } => format!("database: {database}"),
        Event::Maintenance { on: true, reason } => {
            format!("begins: {}", reason.unwrap_or_default())
        }
        Event::Maintenance { .. } => "ends".into(),
        other => fields(&json!(other)),
    };
    let who = node.or(uuid.map(|uuid| uuid.to_string())).unwrap_or_else(|| "-".into());
    let (at, kind) = (at.strftime("%H:%M:%S%.3f"), plain(&value["kind"]));
    printable(&format!("{seq:>5}  {at}  {kind:<11}  {who}  {what}"))
}

fn describe_request(request: &Request) -> String {
    let Request { method, path, query, target, status, applied, .. } = request;
    let query = query.as_ref().map(|query| format!("?{query}")).unwrap_or_default();
    let target = target.as_ref().map(|target| format!(" ({target})")).unwrap_or_default();
    let answer = status.map_or_else(|| "dropped".to_owned(), |status| status.to_string());
    let is_spoilt = *applied && status.is_none_or(|status| status >= 400);
    let note = if is_spoilt { ", but applied" } else { "" };
    format!("{method} {path}{query}{target} -> {answer}{note}")
}
