//! Which scenarios, and which of their checks, hold for a program outside.

use std::time::Duration;

use pyrite_api_spec::admin::Span;

use crate::file::{Scenario, Step, Store};
use crate::outside::Role;
use crate::promises::Promise;

/// `longest` bounds an `advance` that has to pass in real time. `Err` is the reason to skip it.
pub fn fit(
    scenario: &Scenario,
    role: Role,
    is_foreign: bool,
    longest: Option<Duration>,
) -> Result<Scenario, String> {
    if is_foreign && scenario.has_pools() {
        return Err("only pyrite has its kinds of Machines".into());
    }
    if is_foreign && scenario.operator.shard.is_some() {
        return Err("only pyrite has shards".into());
    }
    let mut fitted = Scenario { steps: Vec::new(), lines: Vec::new(), ..scenario.clone() };
    for (index, step) in scenario.steps.iter().enumerate() {
        let line = scenario.lines.get(index).copied();
        let why = match step {
            Step::Wait(check) | Step::Expect(check) | Step::Never(check)
                if is_foreign
                    && (check.written.pyrite_only
                        || check
                            .kept()
                            .is_some_and(|it| !Promise::OF_ANY_OPERATOR.contains(&it))) =>
            {
                continue;
            }
            _ if is_foreign && step.argument().to_string().contains("pyrite.dev/") => {
                "uses an annotation of pyrite's".into()
            }
            Step::Backup(Store::Cluster) | Step::Restore(Store::Cluster) | Step::Prune(_) => {
                "needs the embedded cluster".into()
            }
            Step::Clock(_) => "needs a clock that pyrite can set".into(),
            Step::Advance(span)
                if role == Role::Operator && longest.is_some_and(|it| span.0 > it) =>
            {
                format!("passes in real time without nudges; give --timeout {}", Span(span.0))
            }
            _ => {
                fitted.steps.push(step.clone());
                fitted.lines.extend(line);
                continue;
            }
        };
        let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
        return Err(format!("{place}`{}` {why}", <&str>::from(step)));
    }
    Ok(fitted)
}
