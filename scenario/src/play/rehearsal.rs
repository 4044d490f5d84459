//! Finds the waits that need minutes of real time, such as those for the operator's back-off, by
//! first playing the scenario in process.

use std::time::Duration;

use pyrite_api_spec::admin::{Span, Timing};

use super::Player;
use crate::file::Scenario;

/// Anything shorter is ordinary work, and says nothing about how long it takes on a cluster.
const LONG: Duration = Duration::from_mins(1);
/// A back-off may be this many times as long in another run.
const JITTER: u32 = 2;

/// The reason to skip a scenario that is sound, but has a wait that may not fit into `timeout`.
pub fn too_slow(mut scenario: Scenario, timeout: Duration) -> Option<String> {
    scenario.ironic.timing = Some(Timing::Fast);
    let mut player = Player::new(&scenario).ok()?;
    let mut longest = (Duration::ZERO, 0);
    for (index, step) in scenario.steps.iter().enumerate() {
        let began = player.system().now;
        player.take(step).ok()?;
        longest = longest.max((player.system().now.duration_since(began).unsigned_abs(), index));
    }
    let (takes, index) = longest;
    let needed = Span(Duration::from_mins(takes.saturating_mul(JITTER).as_secs().div_ceil(60)));
    let line = scenario.lines.get(index).copied().unwrap_or_default();
    (takes >= LONG && needed.0 > timeout).then(|| {
        format!("line {line}: the wait takes minutes of real time; give --timeout {needed}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scenario(status: &str) -> Scenario {
        let text = format!(
            "name: retries
steps:
  - rule: {{when: {{state: verifying}}, then: {{fail: no answer}}}}
  - host: {{name: a}}
  - wait: {{host: a, status: {status}}}"
        );
        Scenario::parse("test.yaml", &text).unwrap()
    }

    #[test]
    fn only_a_wait_that_holds_after_a_back_off_needs_a_longer_time_out() {
        let reason = too_slow(scenario("{errorCount: 2}"), LONG).unwrap();
        assert!(reason.starts_with("line 5: ") && reason.contains("--timeout"), "{reason}");
        assert_eq!(too_slow(scenario("{errorCount: 2}"), Duration::from_mins(5)), None);
        assert_eq!(too_slow(scenario("{errorCount: 1}"), Duration::ZERO), None);
        assert_eq!(too_slow(scenario("{poweredOn: true}"), LONG), None, "that is a failure");
    }
}
