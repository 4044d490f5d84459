//! Which host a node, an event or a journal entry is about.

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{Entry, Event, Rule};
use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use crate::file::HostName;

pub fn node_name(host: &Key) -> String {
    format!("{}~{}", host.namespace, host.name)
}

pub fn host_of_node(name: &str) -> Option<Key> {
    name.split_once('~').map(|(namespace, name)| Key::new(namespace, name))
}

/// In a scenario both `node` and `host` of a rule name a host, whose namespace may be left out.
pub fn for_simulator(rule: &Rule) -> Rule {
    let (mut rule, key) = (rule.clone(), |name| HostName(name).key());
    rule.when.node = rule.when.node.map(|name| node_name(&key(name)));
    rule.when.host = rule.when.host.map(|name| key(name).to_string());
    rule
}

/// The verb in this entry, if Ironic accepted one.
pub fn accepted_verb(entry: &Entry) -> Option<Verb> {
    let Event::Request(request) = &entry.event else { return None };
    let is_verb = request.applied && request.path.ends_with("/states/provision");
    request.target.as_ref().filter(|_| is_verb)?.parse().ok()
}

pub fn is_about_pool(event: &Value) -> bool {
    event["involvedObject"]["apiVersion"] == Kind::MACHINE.api_version
}

/// The host that an event is about.
pub fn subject_of(event: &Value) -> Key {
    let field = |name| event["involvedObject"][name].as_str().unwrap_or_default();
    Key::new(field("namespace"), field("name"))
}

pub fn host_of_subscription(subscription: &Value) -> Key {
    let name = subscription["spec"]["hostName"].as_str().unwrap_or_default();
    Key::new(Key::of(subscription).namespace, name)
}
