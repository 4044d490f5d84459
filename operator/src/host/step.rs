//! How a decision ends. `?` carries that out of the feature that found it.

use std::convert::Infallible;

use pyrite_provisioner::Call;
use serde_json::Value;

use crate::host::observed::Fact;
use crate::object::Event;
use crate::seam::{Kind, Request, Wake};

pub enum Halt {
    /// Learn this, then decide again.
    Read(Fact),
    /// Store the draft before anything else happens.
    Store,
    /// Write the host or another object. The event is published if that succeeds.
    Write(Box<Request>, Option<Event>),
    /// Publish an event that must not be lost, because no status says the same.
    Report(Event),
    /// Ask this of Ironic, if the gate lets it through.
    Call(Call),
    /// The work cannot go on without a teardown, so a detach that has waited for it happens now.
    Detach,
    /// Store the draft if it has changed; there is nothing else to do for now.
    Rest(Wake),
    /// Leave the host as it is stored.
    Ignore,
}

/// `Flow<T>` yields a `T` or ends the decision. Plain `Flow` always ends it.
pub type Flow<T = Infallible> = Result<T, Halt>;

/// The fact, if it has been read already.
pub fn known<T>(value: Option<T>, fact: impl FnOnce() -> Fact) -> Flow<T> {
    value.ok_or_else(|| Halt::Read(fact()))
}

pub fn write<T>(request: Request) -> Flow<T> {
    Err(Halt::Write(request.into(), None))
}

/// Writes the host, but for its status.
pub fn edit<T>(host: Value) -> Flow<T> {
    write(Request::Update(Kind::HOST, host))
}

pub fn edit_and_tell<T>(host: Value, event: Event) -> Flow<T> {
    Err(Halt::Write(Request::Update(Kind::HOST, host).into(), Some(event)))
}
