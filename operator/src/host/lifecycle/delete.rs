//! Deleting a host: which way it takes, and letting go of all that it held.

use crate::crd::{ErrorType, HostState, OperationalStatus};
use crate::host::Fact;
use crate::host::draft::{Draft, Flow, edit, known, write};
use crate::object::Event;
use crate::object::annotations::FORCE_DELETE;
use crate::object::meta::{self, HOST_FINALIZER};
use crate::seam::{Kind, Request};

/// A deleted host tries this often to clean or power off its server, and then once more.
const RETRIES_BEFORE_GIVING_UP: u32 = 3;

impl Draft<'_> {
    /// Goes on unless a deletion has just been asked for.
    pub fn begin_deletion(&mut self) -> Flow<()> {
        self.report_garbled_detach();
        if !self.is_terminating() || self.state() == HostState::Deleting {
            return Ok(());
        }
        // The annotation alone decides: the status may not have caught up with it.
        let detach = self.detach_request();
        // Without it, the host is attached again first, and then deleted like any other.
        if detach.map_or(self.stored.operational_status == OperationalStatus::Detached, |it| {
            it.delay_deletion
        }) {
            return Ok(());
        }
        if detach.is_some() {
            if self.is_stable() {
                // In `deleting` nothing would show any more that `force` must not interrupt.
                self.remove_node()?;
            }
            return self.enter(HostState::Deleting);
        }
        if self.is_abandoned() {
            let why = format!("{FORCE_DELETE} is set, so the server may stay on and keep its data");
            return self.give_up(HostState::Deleting, &why);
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

    /// A detach has its own promises, which come first.
    pub fn is_abandoned(&self) -> bool {
        self.is_terminating()
            && self.annotation(FORCE_DELETE).is_some()
            && self.detach_request().is_none()
    }

    pub fn give_up_after_errors(&mut self, next: HostState, consequence: &str) -> Flow<()> {
        let failures = self.status.error_count;
        let Some(kind) = self.status.error_type else { return Ok(()) };
        if !self.is_terminating() || failures <= RETRIES_BEFORE_GIVING_UP {
            return Ok(());
        }
        let next = if kind == ErrorType::Registration { HostState::Deleting } else { next };
        self.give_up(next, &format!("{consequence}, after {failures} failures"))
    }

    pub fn give_up<T>(&mut self, next: HostState, why: &str) -> Flow<T> {
        let message = format!("The deletion goes on without finishing `{}`: {why}", self.state());
        self.events.push(Event::warning(Event::CLEANUP_ABANDONED, message));
        self.enter(next)
    }

    pub fn delete(&mut self) -> Flow {
        if !self.is_terminating() {
            // Only a status annotation from a host that was being deleted can lead here.
            return self.reject(
                ErrorType::Registration,
                "the state is `deleting`, but the host has not been deleted",
            );
        }
        if !self.is_abandoned() {
            self.sync_subscriptions()?;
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
        // A resource that the cache has yet to see is released as a leftover.
        let held = if kind == Kind::SECRET {
            self.live_object(kind, name)?
        } else {
            self.object(kind, name)?
        };
        match held {
            Some(held) if meta::has_finalizer(held, finalizer) => {
                write(Request::Update(kind, meta::without_finalizer(held, finalizer)))
            }
            _ => Ok(()),
        }
    }
}
