//! Judging a check against what can be seen, in process or from outside.

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{Server, Wait};
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::{Value, json};

use crate::cluster::is_terminating;
use crate::file::{
    Bounds, Check, Condition, Counter, HostName, Image, Requests, Selection, ServerTest, Test,
};
use crate::subset::difference;

/// The system as it stands.
pub trait View {
    fn host(&self, host: &HostName) -> Option<Object>;
    fn object(&self, kind: Kind, key: &Key) -> Option<Object>;
    fn count(&self, selection: &Selection) -> u64;
    /// Whether the object has been written to since the last `mark`.
    fn has_changed(&self, kind: Kind, object: &Value) -> bool;
    /// The whole record of the host's node.
    fn node(&self, host: &HostName) -> Option<Value>;
    /// How many of these Ironic has answered since the last `mark`.
    fn answered(&self, requests: &Requests) -> u64;
    /// The reasons of the events about hosts of this name, oldest first.
    fn events(&self, host: &HostName) -> Vec<String>;
    fn server(&self, host: &HostName) -> Option<Server>;
    fn verbs(&self, host: &HostName) -> Vec<Verb>;
    /// What the simulator shows instead, unless the conditions hold.
    fn unmet(&self, node: Option<&HostName>, wait: &Wait) -> Option<String>;
    fn trapped(&self) -> bool;
}

/// `Err` says what is seen instead.
pub fn judge(check: &Check, view: &impl View) -> Result<(), String> {
    check.conditions.iter().try_for_each(|condition| judge_condition(condition, view))
}

fn judge_condition(condition: &Condition, view: &impl View) -> Result<(), String> {
    match condition {
        Condition::Event(host, reason) => {
            let reasons = view.events(host);
            require(reasons.contains(reason), || format!("the events are [{}]", reasons.join(", ")))
        }
        Condition::Host(name, test) => match view.host(name) {
            Some(host) => judge_object(test, Kind::HOST, &host, view),
            None => require(*test == Test::Gone(true), || format!("there is no host {}", name.0)),
        },
        Condition::Object(kind, key, test) => match view.object(*kind, key) {
            Some(object) => judge_object(test, *kind, &object, view),
            None => require(*test == Test::Gone(true), || {
                format!("there is no {} {}", kind.name, key.name)
            }),
        },
        Condition::Objects(selection, bounds) => {
            judge_count(*bounds, selection.kind.plural, view.count(selection))
        }
        Condition::Simulator(node, wait) => view.unmet(node.as_ref(), wait).map_or(Ok(()), Err),
        Condition::Requests(requests, bounds) => {
            judge_count(*bounds, "requests", view.answered(requests))
        }
        Condition::NodeHas(host, has) => {
            subset(has, &view.node(host).ok_or_else(|| format!("{} has no node", host.0))?)
        }
        Condition::Verbs(host, expected) => {
            let verbs = view.verbs(host);
            require(verbs == *expected, || format!("the verbs are {}", json!(verbs)))
        }
        Condition::Server(host, test) => judge_server(
            test,
            &view.server(host).ok_or_else(|| format!("{} has no server yet", host.0))?,
        ),
        Condition::Trapped(expected) => {
            require(view.trapped() == *expected, || format!("trapped is {}", !expected))
        }
        // Only the whole run can tell, so the player asks at its end.
        Condition::Kept(_) => Ok(()),
    }
}

fn judge_count(bounds: Bounds, what: &str, count: u64) -> Result<(), String> {
    require(count >= bounds.least, || match bounds.least {
        1 => format!("no {what} match"),
        least => format!("fewer than {least} {what} match"),
    })?;
    let Some(most) = bounds.most else { return Ok(()) };
    require(count <= most, || format!("more than {most} {what} match"))
}

fn judge_object(test: &Test, kind: Kind, object: &Value, view: &impl View) -> Result<(), String> {
    match test {
        Test::Gone(gone) => require(!gone, || what_keeps(kind, object)),
        Test::Unchanged(unchanged) => require(view.has_changed(kind, object) != *unchanged, || {
            format!("unchanged is {}", !unchanged)
        }),
        // The Secret's data must stay out of the report.
        Test::Has(has)
            if kind == Kind::SECRET
                && has.get("data").is_some_and(|it| difference(it, &object["data"]).is_some()) =>
        {
            Err("its data differ".into())
        }
        Test::Has(has) => subset(has, object).map_err(|seen| seen + &trouble(object)),
    }
}

fn judge_server(test: &ServerTest, server: &Server) -> Result<(), String> {
    match test {
        ServerTest::Power(power) => {
            require(*power == server.power, || format!("the server is {}", server.power))
        }
        ServerTest::BootedFrom(source) => require(Some(*source) == server.booted_from, || {
            format!("booted_from is {}", json!(server.booted_from))
        }),
        ServerTest::Image(image) => {
            let holds = match image {
                Image::Any(any) => server.image.is_some() == *any,
                Image::Url(url) => server.image.as_ref() == Some(url),
            };
            require(holds, || format!("the image is {}", json!(server.image)))
        }
        ServerTest::Has(has) => subset(has, &json!(server)),
        ServerTest::Counter(counter, expected) => {
            let count = match counter {
                Counter::Wipes => server.counters.wipes,
                Counter::Deploys => server.counters.deploys,
                Counter::PowerOns => server.counters.power_ons,
                Counter::PowerOffs => server.counters.power_offs,
            };
            require(count == *expected, || format!("counters.{counter} is {count}"))
        }
    }
}

fn subset(expected: &Value, whole: &Value) -> Result<(), String> {
    match difference(expected, whole) {
        Some((path, seen)) => Err(format!("{} is {seen}", path.trim_start_matches('.'))),
        None => Ok(()),
    }
}

fn require(holds: bool, seen: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(seen()) }
}

/// Names the finalizers and the state that a deletion waits for.
fn what_keeps(kind: Kind, object: &Value) -> String {
    let state = &object["status"]["provisioning"]["state"];
    let finalizers = &object["metadata"]["finalizers"];
    match (kind, is_terminating(object)) {
        (Kind::HOST, false) => format!("the host is in state {state}, and nobody has deleted it"),
        (Kind::HOST, true) => format!(
            "the host is held by the finalizers {finalizers} in state {state}{}",
            trouble(object)
        ),
        (_, false) => format!("nobody has deleted the {}", kind.name),
        (_, true) => format!("the {} is held by the finalizers {finalizers}", kind.name),
    }
}

fn trouble(host: &Value) -> String {
    let message = host["status"]["errorMessage"].as_str().filter(|message| !message.is_empty());
    message.map(|message| format!(" (error: {message})")).unwrap_or_default()
}
