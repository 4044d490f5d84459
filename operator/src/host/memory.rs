//! Hints that outlast a reconcile. A crash loses them, which costs a request, an early retry or a
//! new node, and is never unsafe.

use http::Extensions;
use jiff::Timestamp;

use crate::object::Event;

/// What one feature remembers. It is found by its type, which the feature keeps private.
pub trait Hint: Clone + Default + Send + Sync + 'static {
    const SCOPE: Scope;
}

/// What a hint is forgotten with.
pub enum Scope {
    Host,
    State,
    /// A failure, or the state.
    Attempt,
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    of_host: Extensions,
    of_state: Extensions,
    of_attempt: Extensions,
    /// What the host waits for outside Ironic. It needs no provisioning slot meanwhile.
    pub stall: Option<Stall>,
    /// Since when each reconcile has failed for want of an answer from Ironic.
    pub outage: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    AgentImage,
    Other,
}

#[derive(Clone, Default)]
struct Reported(Option<Event>);

impl Hint for Reported {
    const SCOPE: Scope = Scope::Host;
}

impl Memory {
    pub fn get<T: Hint>(&self) -> T {
        let hints = match T::SCOPE {
            Scope::Host => &self.of_host,
            Scope::State => &self.of_state,
            Scope::Attempt => &self.of_attempt,
        };
        hints.get().cloned().unwrap_or_default()
    }

    pub fn edit<T: Hint>(&mut self) -> &mut T {
        let hints = match T::SCOPE {
            Scope::Host => &mut self.of_host,
            Scope::State => &mut self.of_state,
            Scope::Attempt => &mut self.of_attempt,
        };
        hints.get_or_insert_default()
    }

    pub fn end_attempt(&mut self) {
        self.of_attempt = Extensions::new();
    }

    pub fn end_state(&mut self) {
        self.end_attempt();
        self.of_state = Extensions::new();
    }

    /// False if this is what was last reported in place of a status.
    pub fn is_news(&mut self, event: &Event) -> bool {
        self.edit::<Reported>().0.replace(event.clone()).as_ref() != Some(event)
    }

    pub fn forget_report(&mut self) {
        self.of_host.remove::<Reported>();
    }
}
