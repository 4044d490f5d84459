//! Deleting a host: which way it takes, and letting go of all that it held.

use super::draft::{Draft, Flow, edit, known, write};
use super::{Event, Fact};
use crate::crd::{ErrorType, HostState, OperationalStatus};
use crate::meta::{self, HOST_FINALIZER};
use crate::seam::{Kind, Request};

/// A deleted host tries this often to clean or power off its server, and then once more.
const RETRIES_BEFORE_GIVING_UP: u32 = 3;

impl Draft<'_> {
    /// Goes on unless a deletion has just been asked for.
    pub(super) fn begin_deletion(&mut self) -> Flow<()> {
        self.report_garbled_detach();
        if !self.is_terminating() || self.state() == HostState::Deleting {
            return Ok(());
        }
        // The annotation alone decides: the status may not have caught up with it.
        let detach = self.detach_request();
        if detach.is_some_and(|detach| detach.delay_deletion) {
            return Ok(());
        }
        if detach.is_some() || self.stored.operational_status == OperationalStatus::Detached {
            if self.is_stable() {
                // In `deleting` nothing would show any more that `force` must not interrupt.
                self.remove_node()?;
            }
            return self.enter(HostState::Deleting);
        }
        match self.state() {
            HostState::Deprovisioning | HostState::PoweringOffBeforeDelete => Ok(()),
            HostState::Provisioning | HostState::Provisioned => {
                self.enter(HostState::Deprovisioning)
            }
            HostState::None | HostState::Unmanaged | HostState::Registering => {
                self.enter(HostState::Deleting)
            }
            _ => self.enter(HostState::PoweringOffBeforeDelete),
        }
    }

    pub(super) fn give_up_after_errors(&mut self, next: HostState, consequence: &str) -> Flow<()> {
        let failures = self.status.error_count;
        let Some(kind) = self.status.error_type else { return Ok(()) };
        if !self.is_terminating() || failures <= RETRIES_BEFORE_GIVING_UP {
            return Ok(());
        }
        let next = if kind == ErrorType::Registration { HostState::Deleting } else { next };
        self.give_up(next, &format!("{consequence}, after {failures} failures"))
    }

    pub(super) fn give_up<T>(&mut self, next: HostState, why: &str) -> Flow<T> {
        let message = format!("The deletion goes on without finishing `{}`: {why}", self.state());
        self.events.push(Event::warning(Event::CLEANUP_ABANDONED, message));
        self.enter(next)
    }

    pub(super) fn delete(&mut self) -> Flow {
        if !self.is_terminating() {
            // Only a status annotation from a host that was being deleted can lead here.
            return self.reject(
                ErrorType::Registration,
                "the state is `deleting`, but the host has not been deleted",
            );
        }
        self.remove_node()?;
        for (kind, key) in meta::held_objects(&self.seen.raw) {
            self.release(kind, &key.name)?;
        }
        edit(meta::without_finalizer(&self.seen.raw, HOST_FINALIZER))
    }

    fn release(&mut self, kind: Kind, name: &str) -> Flow<()> {
        let shared = || known(self.seen.facts.shared.get(name), || Fact::Shared(name.into()));
        if kind == Kind::SECRET && (!meta::is_object_name(name) || *shared()?) {
            return Ok(());
        }
        let finalizer = meta::finalizer_of(kind);
        match self.live_object(kind, name)? {
            Some(held) if meta::has_finalizer(held, finalizer) => {
                write(Request::Update(kind, meta::without_finalizer(held, finalizer)))
            }
            _ => Ok(()),
        }
    }
}
