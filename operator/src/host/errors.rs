//! Following an operation, and what happens when it fails: errors, back-off and retries.

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerTarget, Verb};
use pyrite_provisioner::{Call, Next, Waiting};

use crate::crd::{ErrorType, OperationalStatus};
use crate::host::draft::{Draft, Flow, Halt};
use crate::host::{Step, conditions};
use crate::object::{Event, meta};
use crate::seam::{Timer, Wake};

/// Error messages and conditions have a size limit, and Ironic's can hold whole tracebacks.
const LONGEST_MESSAGE: usize = 4000;
/// Shorter passwords occur by chance in any text, and hiding them would give them away.
const SHORTEST_HIDDEN_PASSWORD: usize = 4;

/// 2^count minutes, at most 512, times a factor in (0.5, 1] that differs from host to host.
fn backoff(error_count: u32, host_uid: &str) -> SignedDuration {
    let mix = |hash: u32, byte: u8| hash.wrapping_mul(31).wrapping_add(byte.into());
    let spread = i64::from(host_uid.bytes().fold(error_count, mix) % 30);
    SignedDuration::from_secs((60 - spread) << error_count.clamp(1, 9))
}

impl Draft<'_> {
    /// Works out whether the stored error still holds the host back.
    pub fn review_error(&mut self) {
        let generation = self.host.metadata.generation;
        let spec_changed = std::mem::replace(&mut self.memory.generation, generation) != generation;
        if spec_changed || self.seen.now >= self.retry_time() {
            self.memory.backing_off = false;
        }
        if self.memory.retried {
            self.clear_error();
        }
    }

    /// Does what an operation asks. It goes on only once the operation is done.
    pub fn follow(&mut self, next: Next, kind: ErrorType) -> Flow<()> {
        match next {
            Next::Done => Ok(()),
            Next::Wait(Waiting::Fault(fault)) => {
                let message = format!("Ironic cannot go on until the node's fault clears: {fault}");
                // Failures are counted so that a BMC that is dead for good cannot hold a deletion.
                if self.is_terminating() {
                    self.fail(kind, &message)
                } else {
                    self.reject(kind, &message)
                }
            }
            Next::Wait(waiting) => self.wait_for_node(&waiting),
            Next::Call(call) => self.call(call, kind),
            Next::Failed { retry: Some(retry), .. } if self.may_retry(kind) => {
                self.follow(*retry, kind)
            }
            Next::Failed { reason, .. } => self.fail(kind, &reason),
        }
    }

    pub fn call<T>(&mut self, call: Call, kind: ErrorType) -> Flow<T> {
        self.hold_back(kind)?;
        if let Some(why) = self.refusal(&call) {
            return self.record(kind, &format!("Ironic refused to {call}: {why}"));
        }
        let node = self.node()?;
        if self.detach_pending && matches!(call.verb(), Some(Verb::Abort | Verb::Deleted)) {
            return self.detach_now();
        }
        if call.starts_work() || call.verb() == Some(Verb::Service) {
            self.require_agent()?;
        }
        if let Some(node) = node.filter(|_| call.starts_work()) {
            self.clear_for_work(node)?;
        }
        if matches!(call.verb(), Some(Verb::Clean | Verb::Service)) {
            self.announce_changes()?;
        }
        if let Some(verb) = call.verb() {
            self.memory.retried = true;
            self.memory.doubt_firmware();
            if matches!(verb, Verb::Clean | Verb::Service) {
                self.memory.sent = self.sending.take();
            }
        }
        self.memory.inspection_started =
            call.verb() == Some(Verb::Inspect) && self.inspection_is_requested();
        if let Call::Power(_, target) = call {
            self.memory.power_requested = Some(target == PowerTarget::On);
        }
        Err(Halt::Step(Step::Ironic(call)))
    }

    /// After a crash, every host that is stored as working and not as delayed counts as busy.
    fn clear_for_work(&mut self, node: &Node) -> Flow<()> {
        self.take_slot(node)?;
        match self.stored.operational_status {
            OperationalStatus::Delayed => Err(Halt::Store),
            _ => Ok(()),
        }
    }

    fn wait_for_node<T>(&mut self, waiting: &Waiting) -> Flow<T> {
        // Every heartbeat of an agent takes the lock for a moment, which is not worth a write.
        let said = conditions::note(&self.stored);
        if *waiting == Waiting::Lock
            && self.notes.is_empty()
            && !said.is_empty()
            && self.memory.outage.is_none()
        {
            self.notes.push(said.to_owned());
            return Err(Halt::Rest(Wake::OnChange));
        }
        self.wait_for(waiting)
    }

    /// Whether an error of this kind is stored and has waited long enough.
    pub fn may_retry(&self, kind: ErrorType) -> bool {
        self.status.error_type == Some(kind) && !self.memory.backing_off
    }

    /// Records a failure, unless it is already recorded and waiting out its back-off.
    pub fn fail<T>(&mut self, kind: ErrorType, message: &str) -> Flow<T> {
        self.hold_back(kind)?;
        self.record(kind, message)
    }

    pub fn record<T>(&mut self, kind: ErrorType, message: &str) -> Flow<T> {
        let event = Event::of_error(kind, &self.redact(message));
        self.set_error(kind, event);
        self.memory.backing_off = true;
        self.memory.login_sent = None;
        self.memory.power_requested = None;
        Err(Halt::Store)
    }

    /// Reports input that cannot work. Trying again is pointless, so there is no back-off: the
    /// error is written once, and the host goes on as soon as the input is right.
    pub fn reject<T>(&mut self, kind: ErrorType, message: &str) -> Flow<T> {
        self.reject_with(kind, Event::of_error(kind, message), Wake::OnChange)
    }

    pub fn reject_with<T>(&mut self, kind: ErrorType, event: Event, wake: Wake) -> Flow<T> {
        self.memory.backing_off = false;
        if self.status.error_type != Some(kind) || self.status.error_message != event.message {
            self.set_error(kind, event);
        }
        Err(Halt::Rest(wake))
    }

    /// The count stays, so that the back-off grows if the next try fails too.
    pub fn clear_error(&mut self) {
        self.status.error_type = None;
        self.status.error_message.clear();
    }

    pub fn forget_errors(&mut self) {
        self.clear_error();
        self.status.error_count = 0;
    }

    pub fn redact(&self, text: &str) -> String {
        let password = self.password.as_deref().filter(|it| it.len() >= SHORTEST_HIDDEN_PASSWORD);
        let text =
            password.map_or_else(|| text.to_owned(), |password| text.replace(password, "***"));
        text[..text.floor_char_boundary(LONGEST_MESSAGE)].to_owned()
    }

    fn set_error(&mut self, kind: ErrorType, event: Event) {
        self.status.error_type = Some(kind);
        self.status.error_message.clone_from(&event.message);
        self.status.error_count = self.status.error_count.saturating_add(1);
        self.events.push(event);
    }

    /// Goes on unless an error of this kind is waiting out its back-off.
    pub fn hold_back(&mut self, kind: ErrorType) -> Flow<()> {
        if self.status.error_type != Some(kind) || !self.memory.backing_off {
            return Ok(());
        }
        let timer = Timer::Backoff { failures: self.status.error_count };
        Err(Halt::Rest(Wake::At(self.retry_time(), timer)))
    }

    fn retry_time(&self) -> Timestamp {
        let Some(written) = &self.stored.last_updated else { return Timestamp::MIN };
        let wait = backoff(self.stored.error_count, meta::uid(&self.seen.raw));
        written.0.saturating_add(wait).unwrap_or(Timestamp::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_backoff_doubles_up_to_512_minutes_less_up_to_half() {
        for (count, minutes) in [(1, 2), (2, 4), (9, 512), (u32::MAX, 512)] {
            for uid in ["a", "b", "0c5d1a2e"] {
                let seconds = backoff(count, uid).as_secs();
                assert!(minutes * 30 < seconds && seconds <= minutes * 60, "{count}: {seconds}");
            }
        }
    }
}
