//! What a reconcile over a host counts as.

use jiff::Timestamp;
use prometheus::{HistogramVec, IntCounterVec};
use pyrite_api_spec::PowerTarget;
use pyrite_provisioner::Call;
use serde_json::Value;

use super::families::Families;
use super::{Metrics, PLAIN};
use crate::crd::{ErrorType, HostState, OperationalStatus};
use crate::host::{Incident, Input, Observed};
use crate::object::annotations::{DETACHED, Detach};
use crate::object::{Event, meta};
use crate::seam::{Key, Kind};

/// The keys of `status.operationHistory`.
const OPERATIONS: [&str; 4] = ["register", "inspect", "provision", "deprovision"];

impl Families {
    /// In the order of [`OPERATIONS`].
    pub fn operation_times(&self) -> [&HistogramVec; 4] {
        [&self.register_time, &self.inspect_time, &self.provision_time, &self.deprovision_time]
    }
}

fn count_if(happened: bool, counter: &IntCounterVec) {
    if happened {
        counter.with_label_values(PLAIN).inc();
    }
}

fn labels(host: &Key) -> [&str; 2] {
    [&host.namespace, &host.name]
}

fn bmc_secret(host: &Value) -> &str {
    host["spec"]["bmc"]["credentialsName"].as_str().unwrap_or_default()
}

impl Metrics {
    pub fn host_visited(&self, key: &Key, host: &Value) {
        self.times.lock().gone.remove(key);
        self.families.reconciles.with_label_values(&labels(key)).inc();
        let held =
            meta::annotation(host, DETACHED).is_some_and(|it| Detach::parse(it).delay_deletion);
        count_if(held && meta::is_terminating(host), &self.families.held_deletions);
    }

    pub fn ironic_was_not_ready(&self) {
        count_if(true, &self.families.ironic_not_ready);
    }

    pub fn read_failed(&self, host: &Value, kind: Kind, name: &str) {
        let is_login = kind == Kind::SECRET && name == bmc_secret(host);
        count_if(is_login, &self.families.unreadable_credentials);
    }

    pub fn ironic_accepted(&self, key: &Key, call: &Call) {
        count_if(matches!(call, Call::Enroll(_)), &self.families.registrations);
        if let Call::Power(_, target) = call {
            let power = if *target == PowerTarget::On { "on" } else { "off" };
            self.families
                .power_changes
                .with_label_values(&[&*key.namespace, &key.name, power])
                .inc();
        }
    }

    /// The API server has stored `new` in place of the host in `seen`, for these reasons.
    pub fn host_stored(
        &self,
        seen: &Observed,
        new: &Value,
        events: &[Event],
        incidents: &[Incident],
    ) {
        let (all, old, key) = (&self.families, &*seen.raw, Key::of(new));
        let (from, to) = (meta::state_of(old), meta::state_of(new));
        if from != to {
            all.state_changes.with_label_values::<&str>(&[from.into(), to.into()]).inc();
            count_if(to == HostState::Unmanaged, &all.unmanaged);
        }
        for (operation, family) in OPERATIONS.into_iter().zip(all.operation_times()) {
            if let Some(seconds) = just_ended(old, new, operation) {
                family.with_label_values(&labels(&key)).observe(seconds);
            }
        }
        let is_delayed = |host| meta::operational_status(host) == OperationalStatus::Delayed;
        if is_delayed(new) && !is_delayed(old) {
            let family = match to {
                HostState::Deprovisioning => &all.delayed_deprovisioning,
                _ => &all.delayed_provisioning,
            };
            family.with_label_values(&labels(&key)).inc();
        }
        let [had, has] =
            [old, new].map(|it| &it["status"]["triedCredentials"]["credentialsVersion"]);
        count_if(had != has && has.is_string(), &all.updated_credentials);

        for event in events {
            let gave_up = event.reason == Event::CLEANUP_ABANDONED;
            count_if(gave_up && from == HostState::Deprovisioning, &all.skipped_deprovisioning);
            count_if(gave_up && to == HostState::Deleting, &all.skipped_power_off);
            if event.error_type().is_some() || event.reason == Event::DETACH_ERROR {
                all.host_errors.with_label_values(&[event.reason]).inc();
            }
        }
        incidents.iter().for_each(|incident| self.count_incident(seen, *incident));
    }

    fn count_incident(&self, seen: &Observed, incident: Incident) {
        let all = &self.families;
        match incident {
            Incident::BadInput(Input::Credentials) => {
                let secret =
                    seen.facts.objects.get(&(Kind::SECRET, bmc_secret(&seen.raw).to_owned()));
                let missing = secret.is_some_and(|secret| secret.found.is_none());
                count_if(missing, &all.missing_credentials);
                count_if(!missing, &all.invalid_credentials);
            }
            Incident::BadInput(Input::BmcAddress) => count_if(true, &all.invalid_credentials),
            Incident::BadInput(Input::ConfigDrive(field)) => {
                all.bad_config_data.with_label_values(&[field]).inc()
            }
            Incident::BadInput(Input::PullSecret(_) | Input::Other) => {}
            Incident::Failure(kind) => {
                count_if(kind == ErrorType::Registration, &all.no_management_access)
            }
            Incident::WaitForAgentImage => count_if(true, &all.waits_for_agent_image),
        }
    }
}

/// How long an operation took that was running in `old` and has ended in `new`.
fn just_ended(old: &Value, new: &Value, operation: &str) -> Option<f64> {
    let time = |host: &Value, which: &str| {
        host["status"]["operationHistory"][operation][which].as_str()?.parse::<Timestamp>().ok()
    };
    let (start, end) = (time(old, "start")?, time(new, "end")?);
    time(old, "end").is_none().then(|| end.duration_since(start).as_secs_f64().max(0.0))
}
