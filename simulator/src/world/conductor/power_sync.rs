//! Ironic's periodic look at each BMC.
//!
//! A node has a timer for it only if the look would find something, so a world at rest has none.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::Power;
use pyrite_api_spec::fields::NodeField as F;
use serde::{Deserialize, Serialize};

use super::power::PowerAction;
use crate::resource::Id;
use crate::world::World;
use crate::world::agenda::{Lane, Owner};
use crate::world::node::power_state;
use crate::world::settings::Phase;

const POWER_FAILURE: &str = "power failure";
/// How many looks in a row may fail before the next one puts the node into maintenance.
const RETRIES: u8 = 3;

/// How a node's record differs from what a look at its BMC would find.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Drift {
    Unreachable,
    Recovered,
    Power,
    /// The health, the boot mode or secure boot.
    Readings,
    /// All is well, so Ironic leaves the last error to the history.
    StaleError,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PowerWatch {
    /// What the timer was set for.
    drift: Option<Drift>,
    /// How often in a row Ironic has tried to restore the recorded power.
    attempts: u8,
}

impl Drift {
    fn owner(self, id: Id) -> Owner {
        if self == Self::StaleError { Owner::StaleError(id) } else { Owner::PowerSync(id) }
    }
}

impl World {
    fn drift(&self, id: Id) -> Option<Drift> {
        let node = &self.nodes[id];
        let busy = node.work(Lane::Provision).or(node.work(Lane::Power)).is_some();
        if busy || node.state() == ProvisionState::Enroll {
            return None;
        }
        let found = self.read_power(id);
        if node.in_maintenance() {
            return (node.record[F::Fault] == POWER_FAILURE && found.is_ok())
                .then_some(Drift::Recovered);
        }
        let has_error = self.settings.node_history && !node.record[F::LastError].is_null();
        match found {
            _ if node.state() == ProvisionState::AdoptFailed => None,
            Err(_) if node.power().is_none() && self.validate(id, F::PowerInterface).is_err() => {
                None
            }
            Err(_) => Some(Drift::Unreachable),
            Ok(power) if power != node.power() => Some(Drift::Power),
            Ok(_) if self.has_stale_readings(id) => Some(Drift::Readings),
            Ok(_) => has_error.then_some(Drift::StaleError),
        }
    }

    pub(in crate::world) fn watch_power(&mut self, id: Id) {
        let drift = self.drift(id);
        let node = &mut self.nodes[id];
        if drift != Some(Drift::Power) && node.work(Lane::Power).is_none() {
            node.power_watch.attempts = 0;
        }
        let before = std::mem::replace(&mut node.power_watch.drift, drift);
        if let Some(before) = before.filter(|&before| Some(before) != drift) {
            self.agenda.cancel(before.owner(id));
        }
        let Some(drift) = drift.filter(|drift| !self.agenda.has(drift.owner(id))) else { return };
        let (phase, looks) = match drift {
            Drift::Unreachable => (Phase::PowerSync, RETRIES + 1),
            Drift::Power | Drift::Readings => (Phase::PowerSync, 1),
            Drift::Recovered => (Phase::PowerRecovery, 1),
            Drift::StaleError => (Phase::StaleError, 1),
        };
        let interval = phase.duration(&self.settings, &mut self.servers[node.server].chance);
        self.agenda.start(drift.owner(id), interval.saturating_mul(looks.into()));
    }

    pub(in crate::world) fn sync_power(&mut self, id: Id) {
        let Some(drift) = self.drift(id).filter(|_| !self.is_down()) else { return };
        let (now, found) = (self.now(), self.read_power(id));
        if found.is_ok() {
            self.read_boot_mode(id);
            self.read_health(id);
        }
        let node = &mut self.nodes[id];
        node.record.touch(now);
        let forces =
            self.settings.force_power_state_during_sync && !node.record.flag(F::DisablePowerOff);
        match (drift, found, node.power().filter(|_| forces)) {
            (_, Err(reason), _) => self.give_up_on_power(id, None, &reason),
            (Drift::StaleError, ..) => node.record.clear(F::LastError),
            (Drift::Power, Ok(found), Some(_)) if node.power_watch.attempts >= RETRIES => {
                self.give_up_on_power(id, found, "the server does not keep the recorded state");
            }
            (Drift::Power, _, Some(recorded)) => {
                node.power_watch.attempts += 1;
                let on = PowerAction::On(self.own_boot_source(self.nodes[id].server));
                self.begin_power(id, if recorded == Power::On { on } else { PowerAction::Off });
            }
            (_, Ok(found), _) => {
                node.record.set(F::PowerState, found.map(power_state));
                node.end_maintenance();
            }
        }
        self.watch_power(id);
    }

    fn give_up_on_power(&mut self, id: Id, found: Option<Power>, reason: &str) {
        let error = format!("The power state could not be synchronised: {reason}");
        let node = &mut self.nodes[id];
        node.record.set(F::PowerState, found.map(power_state));
        node.set_fault(POWER_FAILURE, &error);
        self.report(id, "monitoring", error);
    }
}
