//! A story in plain sentences.

use pyrite_api_spec::admin::Database;
use serde_json::json;

use crate::file::{CheckKeys, Fault, Image, Settle, Step, Trap, WatchAction};
use crate::flow;
use crate::timeline::describe_step;

/// Each wait opens a sentence, which then has all that is done before the next.
pub fn tell(steps: &[Step]) -> String {
    let (mut sentences, mut opening, mut deeds, mut trap) = (Vec::new(), None, Vec::new(), None);
    let mut close = |opening: &mut Option<String>, deeds: &mut Vec<String>| {
        if !deeds.is_empty() {
            let opening = opening.take().unwrap_or_else(|| "First".into());
            sentences.push(format!("{opening} {}.", std::mem::take(deeds).join(", and ")));
        }
    };
    for step in steps {
        let until = match step {
            Step::Wait(check) => Some(&check.written),
            Step::Settle(Settle { until }) => until.as_ref().map(|it| &it.written),
            Step::Trap(it) if it.then == Fault::Delay => {
                trap = Some(it);
                continue;
            }
            other => {
                deeds.extend(deed(other));
                continue;
            }
        };
        close(&mut opening, &mut deeds);
        opening =
            Some(until.map_or_else(|| "When all is quiet,".into(), |it| moment(it, &mut trap)));
    }
    close(&mut opening, &mut deeds);
    sentences.join(" ")
}

fn request(trap: &Trap) -> String {
    let kind = trap.kind.as_ref().map(|kind| format!(" to a {kind}")).unwrap_or_default();
    let turn = if trap.skip > 0 { format!(" number {}", trap.skip + 1) } else { String::new() };
    format!("the program's `{}` request{turn}{kind}", trap.request)
}

fn moment(check: &CheckKeys, trap: &mut Option<&Trap>) -> String {
    let stored = check.status.as_ref().and_then(|it| it["provisioning"]["state"].as_str());
    match (&check.host, &check.node, check.state.as_deref().or(stored)) {
        _ if check.trapped.is_some() => match trap.take() {
            Some(trap) => format!("While {} is on its way,", request(trap)),
            None => "Right after that,".into(),
        },
        (_, Some(host), Some(state)) => format!("When the node of {} is in `{state}`,", host.0),
        (Some(host), _, Some(state)) => format!("When {} is `{state}`,", host.0),
        _ => format!("When `{}` holds,", flow(&json!(check))),
    }
}

fn deed(step: &Step) -> Option<String> {
    Some(match step {
        Step::Host(host) if host.image == Image::Any(false) => {
            format!("{} is created", host.name.0)
        }
        Step::Host(host) => format!("{} is created with an image", host.name.0),
        Step::Apply(manifest) => {
            let [kind, name] =
                [&manifest["kind"], &manifest["metadata"]["name"]].map(|it| it.as_str());
            format!("the {} {} is applied", kind?, name?)
        }
        Step::Patch(patch) if patch.host.is_some() => {
            format!("{} is patched with `{}`", patch.host.as_ref()?.0, flow(&json!(patch.manifest)))
        }
        Step::Annotate(it) => {
            format!("{} is annotated with `{}`", it.host.0, flow(&json!(it.with)))
        }
        Step::Delete(it) if it.host.is_some() => format!("{} is deleted", it.host.as_ref()?.0),
        Step::PutBack(it) => format!("{} is moved to a new object", it.host.0),
        Step::Restart(it) if it.database == Database::Lose => "Ironic loses its database".into(),
        Step::Restart(_) => "Ironic restarts".into(),
        Step::Crash(_) => "the program is killed and started again".into(),
        Step::Watch(WatchAction::Stall) => "the program's watches stall".into(),
        Step::Watch(WatchAction::Resume) => "the program's watches go on".into(),
        Step::Trap(trap) => format!("{} {}", request(trap), fate(trap.then)),
        Step::Rule(rule) if rule.then.pause => return None,
        Step::Unrule(_) => "the node's work goes on".into(),
        Step::Expect(_) | Step::Never(_) | Step::Mark(_) => return None,
        other => format!("the step `{}` is taken", describe_step(other)),
    })
}

fn fate(fault: Fault) -> &'static str {
    match fault {
        Fault::Unavailable => "is answered with 503",
        Fault::Conflict => "is answered with 409",
        Fault::LoseReply => "loses its reply",
        Fault::Delay => "arrives late",
        Fault::DelayReply => "is answered late",
        Fault::CrashBefore => "is lost as the program crashes",
        Fault::CrashAfter => "is carried out as the program crashes",
        Fault::CrashInFlight => "arrives after the program has crashed and started again",
        Fault::FailInFlight => "is answered with 503, and is carried out later all the same",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;

    #[test]
    fn each_wait_opens_a_sentence() {
        let text = "steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - patch: {host: w, spec: {image: null}}
  - trap: {request: store-status, skip: 1, then: delay}
  - settle: {until: {trapped: true}}
  - restart: {database: lose}
  - delete: {host: w}
  - settle: {}";
        assert_eq!(
            tell(&Scenario::parse("test.yaml", text).unwrap().steps),
            "First w is created with an image. When w is `provisioned`, w is patched with \
             `{spec: {image: null}}`. While the program's `store-status` request number 2 is on its \
             way, Ironic loses its database, and w is deleted."
        );
    }
}
