//! Gauges of how the hosts stand now. No label takes a text from a host but its namespace and name.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{Metrics, PLAIN};
use crate::crd::{ErrorType, HostState, OperationalStatus};
use crate::host::doubt_of;
use crate::object::meta;
use crate::seam::Key;

pub type Fleet = BTreeMap<Key, Standing>;

pub struct Standing {
    state: HostState,
    status: OperationalStatus,
    error: Option<ErrorType>,
    doubt: Option<&'static str>,
    is_unreachable: bool,
    is_critical: bool,
    /// When it entered its state, if it is working on something.
    busy_since: Option<Timestamp>,
}

impl Standing {
    fn of(host: &Value, last: Option<&Self>) -> Self {
        let (state, status) = (meta::state_of(host), meta::operational_status(host));
        let conditions = host["status"]["conditions"].as_array().map_or(&[][..], Vec::as_slice);
        let shows = |name, field, value: &str| {
            conditions.iter().any(|it| it["type"] == name && it[field] == value)
        };
        let is_busy = (shows("Progressing", "status", "True")
            || status == OperationalStatus::Servicing)
            && meta::annotation(host, meta::PAUSED).is_none();
        let time = |it: &Value| it.as_str()?.parse().ok();
        let operation = match state {
            HostState::Registering => "register",
            HostState::Inspecting => "inspect",
            HostState::Provisioning => "provision",
            HostState::Deprovisioning => "deprovision",
            _ => "",
        };
        // Other states store no start. After a restart, the last write is the best guess.
        let since = time(&host["status"]["operationHistory"][operation]["start"])
            .or(last.filter(|it| it.state == state).and_then(|it| it.busy_since))
            .or_else(|| time(&host["status"]["lastUpdated"]));
        Self {
            state,
            status,
            error: ErrorType::deserialize(&host["status"]["errorType"]).ok(),
            doubt: doubt_of(host).map(Into::into),
            is_unreachable: shows("Manageable", "reason", "PowerFailure"),
            is_critical: shows("Healthy", "reason", "CriticalError"),
            busy_since: since.filter(|_| is_busy),
        }
    }
}

impl Metrics {
    /// `None` if the host is gone, or another shard's.
    pub fn host_changed(&self, key: &Key, host: Option<&Value>) {
        let mut fleet = self.fleet.lock();
        let last = fleet.remove(key);
        fleet.extend(host.map(|host| (key.clone(), Standing::of(host, last.as_ref()))));
    }

    pub fn show_slots(&self, used: usize, limit: usize) {
        for (name, count) in [("used", used), ("limit", limit)] {
            self.families.slots.with_label_values(&[name]).set(count as f64);
        }
    }

    pub fn ironic_answers(&self, answers: bool) {
        self.families.ironic_up.with_label_values(PLAIN).set(u8::from(answers).into());
    }

    pub(super) fn show_fleet(&self, fleet: &Fleet, now: Timestamp) {
        let all = &self.families;
        [&all.hosts, &all.failed, &all.in_doubt, &all.unreachable, &all.critical, &all.busy]
            .iter()
            .for_each(|family| family.reset());
        for (Key { namespace, name }, host) in fleet {
            let (namespace, name) = (namespace.as_str(), name.as_str());
            let (state, status): (&str, &str) = (host.state.into(), host.status.into());
            let error: &str = host.error.map_or("", Into::into);
            all.hosts.with_label_values(&[namespace, state, status, error]).inc();
            if !error.is_empty() {
                all.failed.with_label_values(&[namespace, name, error]).inc();
            }
            if let Some(reason) = host.doubt {
                all.in_doubt.with_label_values(&[namespace, name, reason]).inc();
            }
            for (holds, family) in
                [(host.is_unreachable, &all.unreachable), (host.is_critical, &all.critical)]
            {
                holds.then(|| family.with_label_values(&[namespace, name]).inc());
            }
            if let Some(since) = host.busy_since {
                let seconds = now.duration_since(since).as_secs_f64().max(0.0).floor();
                all.busy.with_label_values(&[namespace, name, state, status]).set(seconds);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_label_takes_no_text_that_a_user_has_put_in_the_status() {
        let metrics = Metrics::new(1);
        let conditions = json!([{"type": "InDoubt", "reason": "Chosen"}]);
        let status = json!({"provisioning": {"state": "Chosen"}, "operationalStatus": "Chosen",
            "errorType": "Chosen", "conditions": conditions});
        metrics.host_changed(&Key::new("lab", "a"), Some(&json!({"status": status})));
        let text = metrics.render().unwrap();
        assert!(text.contains("pyrite_hosts{") && !text.contains("Chosen"), "{text}");
        metrics.host_changed(&Key::new("lab", "a"), None);
        assert!(!metrics.render().unwrap().contains("pyrite_hosts{"));
    }
}
