//! Servicing: BIOS settings and firmware for a server that runs an image, in the course of a reboot.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Activity, Changes};

use crate::crd::{ErrorType, HostUpdatePolicySpec, OperationalStatus, UpdatePolicy};
use crate::host::draft::{Draft, Flow, Halt};
use crate::host::firmware::mirror::{COMPONENTS, SETTINGS};
use crate::host::resources::{Freshness, section};
use crate::object::Event;
use crate::object::conditions::{self, yes};
use crate::seam::Kind;

const ERROR: ErrorType = ErrorType::Servicing;
/// The condition of a host whose unfinished servicing is hidden by another error.
const OWED: &str = "ServicingOwed";

/// What a node shows of servicing, whoever asked for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Idle,
    UnderWay,
    Failed,
}

impl Work {
    fn of(node: &Node) -> Self {
        match node.status.provision_state {
            Some(ProvisionState::ServiceFailed) => Self::Failed,
            _ if Activity::of(&node.status) == Some(Activity::Servicing) => Self::UnderWay,
            _ => Self::Idle,
        }
    }
}

impl Draft<'_> {
    pub fn was_servicing(&self) -> bool {
        let is_stored = self.stored.operational_status == OperationalStatus::Servicing
            || self.is_stored_as_unfinished();
        is_stored && self.is_running()
    }

    fn is_stored_as_unfinished(&self) -> bool {
        self.stored.error_type == Some(ERROR)
            || conditions::find(&self.stored.conditions, OWED).is_some()
    }

    /// Servicing that may yet end well is not owed, or a later edit could reboot a running server.
    pub fn record_owed_servicing(&mut self) {
        let is_hidden = self.servicing
            && self.status.operational_status == OperationalStatus::Error
            && self.status.error_type != Some(ERROR);
        let may_end_well = |node: &Node| {
            node.status.provision_state == Some(ProvisionState::Active)
                || Work::of(node) == Work::UnderWay
        };
        let is_cut_short =
            || self.seen.facts.node.is_some() && !self.node_as_seen().is_some_and(may_end_well);
        if is_hidden && (self.is_stored_as_unfinished() || is_cut_short()) {
            let (generation, now) = (self.host.metadata.generation, self.time());
            let message = "Servicing goes on once the error has cleared.".into();
            let owed = (OWED, yes("OtherError"), message);
            conditions::set(&mut self.status.conditions, owed, generation, &now);
        } else {
            self.status.conditions.retain(|condition| condition.type_ != OWED);
        }
    }

    /// By the status, or by memory where another error has taken its place there.
    pub fn is_in_servicing(&self) -> bool {
        self.servicing || self.is_running() && self.memory.sent.is_some()
    }

    /// Before the host loses sight of its servicing, whose record must not outlive it unproven.
    pub fn doubt_servicing(&mut self, node: Option<&Node>) -> Flow<()> {
        let has_ended =
            node.is_some_and(|node| node.status.provision_state == Some(ProvisionState::Active));
        if self.is_in_servicing() && !has_ended { self.forget_changes() } else { Ok(()) }
    }

    /// Goes on once no servicing is due or under way.
    pub fn service(&mut self, node: &Node) -> Flow<()> {
        let (work, is_due) = (Work::of(node), self.is_due_to_come_on(node));
        if work == Work::Idle && !self.servicing && !is_due {
            self.memory.sent = None;
            return Ok(());
        }
        // A reboot is often asked for just after the change that it is to apply, and a cache that
        // lags behind that change must not call the servicing off.
        let freshness = if is_due || self.servicing { Freshness::Live } else { Freshness::Cached };
        let policy = self.resource(Kind::UPDATE_POLICY, freshness)?;
        // A power-off or another error may have taken the place of a failure in the status.
        let is_ours = self.servicing || work == Work::Failed && (is_due || policy.is_some());
        if policy.is_none() && !is_ours {
            return Ok(());
        }
        // The last operator may have recorded a retry, and died before it cleared the old error.
        let is_inherited = self.memory.sent.is_none();
        if work != Work::Failed {
            self.record_changes(node)?;
        } else if self.status.error_type != Some(ERROR) || is_inherited {
            self.forget_changes()?;
        }
        let policy = policy.and_then(|it| section(it, "spec").ok()).unwrap_or_default();
        let desired = self.allowed_changes(node, &policy, freshness)?;
        let is_wanted = desired.is_some();
        let changes = desired.unwrap_or_default();

        let in_vain = self.had_no_effect(&changes).filter(|_| work == Work::Idle);
        let goes_on = match work {
            // With nothing asked for, it is another client's.
            _ if !is_ours && !is_wanted => false,
            Work::UnderWay => true,
            // A server can be switched off, and so fenced, whatever became of its firmware.
            Work::Failed => self.wants_power(),
            // Once begun it lasts until nothing is owed, so a lost reply or a crash loses no change.
            Work::Idle => {
                (is_due || self.servicing && self.wants_power())
                    && !changes.is_empty()
                    && in_vain.is_none()
            }
        };
        if !goes_on {
            if work == Work::Failed && is_ours {
                self.note_failed_servicing(node);
            }
            return self.end_servicing(in_vain);
        }
        if !std::mem::replace(&mut self.servicing, true) {
            self.clear_error();
            self.note("Waiting for Ironic to finish servicing.".into());
            return Err(Halt::Store);
        }
        self.expect_to_send(node, &changes, None);
        let next = if is_wanted { ops::service(node, &changes) } else { ops::stop_servicing(node) };
        self.follow(next, ERROR)
    }

    /// The due changes that the policy allows. `None` if it allows no change, met or not.
    fn allowed_changes(
        &mut self,
        node: &Node,
        policy: &HostUpdatePolicySpec,
        freshness: Freshness,
    ) -> Flow<Option<Changes>> {
        let [settings, updates] = [policy.firmware_settings, policy.firmware_updates]
            .map(|it| it == Some(UpdatePolicy::OnReboot));
        let mut changes = self.firmware_changes(node, freshness)?;
        changes.bios.retain(|_| settings);
        changes.firmware.retain(|_| updates);
        let is_wanted =
            settings && self.asks_for_any(SETTINGS)? || updates && self.asks_for_any(COMPONENTS)?;
        Ok(is_wanted.then_some(changes))
    }

    fn note_failed_servicing(&mut self, node: &Node) {
        let why = self.redact(node.status.last_error.as_deref().unwrap_or("see Ironic's log"));
        self.note("Servicing has failed, and waits for the server to be wanted on.".into());
        self.events.extend(self.servicing.then(|| Event::of_error(ERROR, &why)));
    }

    /// Goes on once the status no longer says that the host is being serviced.
    fn end_servicing(&mut self, in_vain: Option<String>) -> Flow<()> {
        if !std::mem::take(&mut self.servicing) {
            return Ok(());
        }
        self.events.extend(in_vain.map(|why| Event::warning("SettingsNotApplied", why)));
        self.forget_errors();
        Err(Halt::Store)
    }
}
