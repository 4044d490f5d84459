//! Detaching: removing a host's node while its server stays as it is.

use jiff::SignedDuration;
use pyrite_api_spec::Verb;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::Next;
use pyrite_provisioner::ops::{self, Interrupt};

use crate::backoff::after;
use crate::crd::{ErrorType, HostState, OperationalStatus};
use crate::host::Step;
use crate::host::draft::{Draft, Flow, Halt, edit};
use crate::host::lifecycle::register::has_id;
use crate::object::annotations::{DETACHED, Detach};
use crate::object::{Event, meta};
use crate::seam::{Timer, Wake};
use crate::shard::{self, Ownership};

const GARBLED: &str = "The value of the detached annotation is not understood, but the host counts \
    as detached; leave it empty, or give JSON with force and deleteAction.";
const FALLBACK: &str = "Ironic before API 1.110 cannot abort a deployment, so the forced detach \
    undeploys the node and aborts the cleaning that follows. The disk may be erased.";
const REFUSED: &str = "The node cannot be removed";
const AFTER_REFUSAL: SignedDuration = SignedDuration::from_mins(1);

impl Draft<'_> {
    /// A host goes to another shard by way of a plain detach.
    pub fn detach_request(&self) -> Option<Detach> {
        let asked = self.annotation(DETACHED).map(Detach::parse);
        asked.or_else(|| self.is_leaving().then(Detach::default))
    }

    fn is_leaving(&self) -> bool {
        Ownership::of(&self.seen.raw, &self.seen.settings) == Ownership::Leaving
    }

    pub fn report_garbled_detach(&mut self) {
        if self.detach_request().is_some_and(|detach| detach.garbled) {
            self.note_bad_annotation(GARBLED.into());
        }
    }

    /// Goes on only if the host is not detached, or must finish an operation first.
    pub fn detach_if_asked(&mut self) -> Flow<()> {
        let was_detached = self.stored.operational_status == OperationalStatus::Detached;
        match self.detach_request() {
            _ if self.state() == HostState::Deleting => Ok(()),
            None if was_detached => Err(Halt::Store),
            None => Ok(()),
            Some(detach) if detach.force || was_detached || !self.has_operation_to_finish()? => {
                self.detach_now()
            }
            Some(_) => {
                self.detach_pending = true;
                self.notes.push("The host will detach when this operation has ended.".into());
                Ok(())
            }
        }
    }

    pub fn detach_now<T>(&mut self) -> Flow<T> {
        let was_detached = self.stored.operational_status == OperationalStatus::Detached;
        self.standing = was_detached.then_some(OperationalStatus::Detached);
        if let Some(node) = self.node()?.filter(|_| !was_detached) {
            // Otherwise the image would be deployed again when the host is attached.
            self.notice_finished_deployment(node)?;
        }
        let node = self.node_as_seen();
        if !was_detached && node.is_none_or(|node| ops::Activity::of(&node.status).is_none()) {
            self.doubt_servicing(node)?;
        }
        let (id, uid) = (&self.stored.provisioning.id, meta::uid(&self.seen.raw));
        let is_ours = |node: &Node| has_id(node, id) || ops::host_uid(node) == Some(uid);
        // Once the host is detached, another operator may make a node of that name.
        if !was_detached || self.node_as_seen().is_some_and(is_ours) {
            self.remove_node()?;
        }
        self.standing = Some(OperationalStatus::Detached);
        if self.status.error_message.starts_with(REFUSED) {
            self.forget_errors();
        }
        if !was_detached {
            self.events.push(Event::new("Detached", "Ironic no longer manages the server"));
        }
        if was_detached && self.is_leaving() {
            let why = "The host no longer matches this shard's selector, and is free for another";
            self.side_event = Some(Event::new("ShardReleased", why));
            return edit(shard::with_owner(&self.seen.raw, None));
        }
        if self.is_terminating() {
            self.notes.push("The deletion is held by deleteAction: delay.".into());
        }
        Err(Halt::Rest(Wake::OnChange))
    }

    /// Goes on only once a look-up by ID and by name finds no node.
    pub fn remove_node(&mut self) -> Flow<()> {
        let Some(node) = self.node()? else { return Ok(()) };
        let detach = self.detach_request();
        let purpose = if detach.is_some() { "detach" } else { "delete" };
        // An abort can switch the server off, which a host in a stable state is promised it won't.
        let interrupt = match detach.is_some_and(|detach| detach.force) && !self.is_stable() {
            true => Interrupt::Force(self.seen.ironic_version),
            false if self.is_abandoned() => Interrupt::Abandon,
            false => Interrupt::Never,
        };
        let call = match ops::remove(node, interrupt) {
            Next::Call(call) => call,
            Next::Wait(waiting) => {
                return self.wait_for(format!("{waiting}, to {purpose} the host"));
            }
            Next::Done | Next::Failed { .. } => return self.wait_for("the node to go"),
        };
        if let Some(why) = self.refusal(&call) {
            // The CRD has no type for this, and undoing a registration comes closest.
            let kind = if self.is_running() {
                ErrorType::ProvisionedRegistration
            } else {
                ErrorType::Registration
            };
            let event = Event::new(
                Event::DETACH_ERROR,
                self.redact(&format!("{REFUSED}: Ironic refused to {call}: {why}")),
            );
            let retry = after(self.seen.now, AFTER_REFUSAL);
            return self.reject_with(
                kind,
                event,
                Wake::At(retry, Timer::Backoff { failures: u32::MAX }),
            );
        }
        self.tell_of_interruption(node, &call)?;
        let warning = (call.verb() == Some(Verb::Deleted))
            .then(|| Event::warning("DetachFallback", FALLBACK));
        let report = warning.and_then(|warning| self.memory.report_once(warning));
        Err(Halt::Step(report.unwrap_or(Step::Ironic(call))))
    }

    pub fn is_stable(&self) -> bool {
        use HostState::{Available, ExternallyProvisioned, Provisioned, Ready};
        matches!(self.state(), Available | Ready | Provisioned | ExternallyProvisioned)
    }

    /// Once this is false it stays false while the node is removed, so the two never alternate.
    fn has_operation_to_finish(&mut self) -> Flow<bool> {
        let over = self.is_stable()
            || self.is_terminating()
            || self.stored.error_type.is_some()
            || (self.state() == HostState::Provisioning && self.provisioning_is_cancelled());
        if over || matches!(self.state(), HostState::None | HostState::Unmanaged) {
            return Ok(!over);
        }
        Ok(match self.node()? {
            Some(node) => !node.status.maintenance,
            None => {
                self.state() == HostState::Registering && self.status.provisioning.id.is_empty()
            }
        })
    }
}
