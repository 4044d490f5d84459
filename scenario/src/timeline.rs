//! One account of a run: the user's actions, host states, Ironic's calls and effects on servers.

use std::fmt;

use jiff::Timestamp;
use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{Entry, Event, NodeEvent, Request, ServerEvent};
use serde::Serialize;
use serde_json::{Value, json};

use crate::file::{HostName, Step};
use crate::flow;
use crate::names::host_of_node;
use crate::printable;

/// Who or what a line is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Lane {
    Step,
    Host,
    Event,
    Call,
    Node,
    Server,
    Fault,
}

impl Lane {
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Step => "a step of the scenario",
            Self::Host => "the BareMetalHost's new status",
            Self::Event => "a warning about the host",
            Self::Call => "a write to Ironic",
            Self::Node => "the node's new state in Ironic",
            Self::Server => "what the machine undergoes",
            Self::Fault => "a rule or a trap that takes effect",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    /// Milliseconds since the start.
    pub at_ms: u64,
    pub lane: Lane,
    pub host: Option<String>,
    pub text: String,
    /// The state that the host's node has from this line on, or `gone`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_state: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Timeline {
    start: Timestamp,
    pub lines: Vec<Line>,
}

impl Timeline {
    pub fn new(start: Timestamp) -> Self {
        Self { start, lines: Vec::new() }
    }

    pub fn push(&mut self, at: Timestamp, lane: Lane, host: Option<HostName>, text: String) {
        let at_ms = self.start.duration_until(at).as_millis().try_into().unwrap_or(0);
        let host = host.map(|host| host.0);
        self.lines.push(Line { at_ms, lane, host, text, node_state: None });
    }

    pub fn step(&mut self, at: Timestamp, step: &Step) {
        self.push(at, Lane::Step, None, describe_step(step));
    }

    /// A write to a host, if it changed anything worth a line.
    pub fn host(
        &mut self,
        at: Timestamp,
        name: HostName,
        old: Option<&Value>,
        new: Option<&Value>,
    ) {
        let text = new.map_or_else(|| "gone".to_owned(), summary);
        if !text.is_empty() && old.map(summary).as_ref() != Some(&text) {
            self.push(at, Lane::Host, Some(name), text);
        }
    }

    /// A Kubernetes event. Only warnings say more than the other lanes do.
    pub fn event(&mut self, at: Timestamp, name: HostName, event: &Value) {
        if event["type"] == "Warning" {
            let text = |field: &str| event[field].as_str().unwrap_or_default();
            self.push(
                at,
                Lane::Event,
                Some(name),
                format!("{}: {}", text("reason"), text("message")),
            );
        }
    }

    /// An entry of the simulator's journal, unless it is only a read.
    pub fn journal(&mut self, at: Timestamp, entry: &Entry) {
        let host = entry.node.as_ref().map(|node| {
            host_of_node(node).map_or_else(|| HostName(node.clone()), |key| HostName::of(&key))
        });
        if let Some((lane, text)) = Self::describe(&entry.event) {
            self.push(at, lane, host.clone(), text);
        }
        let state = match entry.event {
            Event::Transition { to, .. } => to.into(),
            Event::Node { event: NodeEvent::Created } => ProvisionState::Enroll.into(),
            Event::Node { .. } => "gone",
            _ => return,
        };
        // Creation and deletion have no line but that of their call.
        let host = host.map(|host| host.0);
        let is_cause = |line: &Line| matches!(line.lane, Lane::Call | Lane::Node);
        if let Some(line) = self.lines.iter_mut().rfind(|it| it.host == host && is_cause(it)) {
            line.node_state = Some(state);
        }
    }

    fn describe(event: &Event) -> Option<(Lane, String)> {
        let (lane, text) = match event {
            Event::Request(request) if request.method != "GET" => {
                (Lane::Call, describe_request(request))
            }
            Event::Transition { to, .. } => (Lane::Node, to.to_string()),
            Event::Node { event: NodeEvent::Lost } => {
                (Lane::Node, "lost with Ironic's database".into())
            }
            Event::Maintenance { on: true, .. } => (Lane::Node, "enters maintenance".into()),
            Event::Maintenance { .. } => (Lane::Node, "leaves maintenance".into()),
            Event::Server { event, .. } => (Lane::Server, describe_effect(event)),
            Event::Rule { rule, name, then } => {
                let rule = name.clone().unwrap_or_else(|| rule.to_string());
                (Lane::Fault, format!("rule {rule}: {}", flow(&json!(then))))
            }
            _ => return None,
        };
        Some((lane, text))
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, millis) = (self.at_ms / 1000, self.at_ms % 1000);
        let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        write!(f, "{hours:>2}:{minutes:02}:{seconds:02}.{millis:03}  {:<6}  ", self.lane)?;
        if let Some(host) = &self.host {
            write!(f, "{}  ", printable(host))?;
        }
        f.write_str(&printable(&self.text))
    }
}

/// A step as one line of YAML. Secrets are left out.
pub fn describe_step(step: &Step) -> String {
    let name: &str = step.into();
    let mut body = step.argument();
    let is_secret = body["kind"] == "Secret" || body["until"]["kind"] == "Secret";
    let data = ["/data", "/stringData", "/has/data", "/until/has/data"];
    for pointer in data.iter().filter(|_| is_secret).chain(&[
        "/with/bmc/password",
        "/server/bmc/password",
        "/body",
    ]) {
        if let Some(secret) = body.pointer_mut(pointer) {
            *secret = "...".into();
        }
    }
    format!("{name}: {}", flow(&body))
}

fn summary(host: &Value) -> String {
    let status = &host["status"];
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let state = text(&status["provisioning"]["state"]);
    match text(&status["operationalStatus"]).as_str() {
        "" | "OK" | "discovered" => state,
        "error" => format!(
            "{state}, {} {}: {}",
            text(&status["errorType"]),
            status["errorCount"],
            text(&status["errorMessage"])
        ),
        other => format!("{state}, {other}"),
    }
}

fn describe_request(request: &Request) -> String {
    let what = match (request.method.as_str(), request.path.rsplit('/').next(), &request.target) {
        (_, _, Some(target)) => target.clone(),
        ("POST", Some("nodes"), _) => "create node".into(),
        ("POST", Some("ports"), _) => "create port".into(),
        ("PUT", Some("raid"), _) => "set the RAID to build".into(),
        ("POST", Some("vmedia"), _) => "attach media".into(),
        ("DELETE", Some("vmedia"), _) => "detach media".into(),
        ("POST", Some("vendor_passthru"), _) => "subscribe".into(),
        ("DELETE", Some("vendor_passthru"), _) => "unsubscribe".into(),
        ("PUT", Some("maintenance"), _) => "start maintenance".into(),
        ("DELETE", Some("maintenance"), _) => "end maintenance".into(),
        ("PATCH", ..) if request.path.starts_with("/v1/nodes/") => "patch node".into(),
        ("DELETE", ..)
            if request.path.matches('/').count() == 3 && request.path.starts_with("/v1/nodes/") =>
        {
            "delete node".into()
        }
        (method, ..) => format!("{method} {}", request.path),
    };
    match (request.status, request.applied) {
        (Some(200..300), _) => what,
        (Some(status), false) => format!("{what}: refused with {status}"),
        (Some(status), true) => format!("{what}: done, but answered {status}"),
        (None, false) => format!("{what}: dropped"),
        (None, true) => format!("{what}: done, but the reply was dropped"),
    }
}

pub fn describe_effect(event: &ServerEvent) -> String {
    let named = |image: &Option<String>| image.clone().unwrap_or_else(|| "a custom image".into());
    match event {
        ServerEvent::PoweredOn { booted_from } => format!("powers on, from {booted_from}"),
        ServerEvent::BmcBroken => "its BMC stops answering".into(),
        ServerEvent::BmcMended => "its BMC answers again".into(),
        ServerEvent::PoweredOff => "powers off".into(),
        ServerEvent::EraseStarted => "erases its disk".into(),
        ServerEvent::WriteStarted { image } => format!("starts writing {}", named(image)),
        ServerEvent::WriteFinished { image } => format!("has written {}", named(image)),
        ServerEvent::RamdiskDeployed { image } => format!("boots {}", named(image)),
        other => json!(other)["event"].as_str().unwrap_or_default().replace('_', " "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;

    #[test]
    fn no_step_shows_the_data_of_a_secret() {
        let text = "steps:
  - apply: {kind: Secret, metadata: {name: a}, data: {password: c2VjcmV0}}
  - patch: {kind: Secret, metadata: {name: a}, stringData: {password: c2VjcmV0}}
  - settle: {until: {kind: Secret, name: a, has: {data: {password: c2VjcmV0}}}}
  - expect: {kind: Secret, name: a, has: {data: {password: c2VjcmV0}}}";
        for line in Scenario::parse("test.yaml", text).unwrap().steps.iter().map(describe_step) {
            assert!(line.contains("...") && !line.contains("c2VjcmV0"), "{line}");
        }
    }
}
