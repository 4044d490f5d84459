//! A host's states, from intake to deletion.

mod available;
mod delete;
mod deprovision;
mod detach;
mod inspect;
mod intake;
mod interruption;
mod online;
mod ports;
mod power;
mod prepare;
mod provision;
mod reboot;
mod register;
mod replace;
mod resolve;
mod retry;
mod running;

use pyrite_provisioner::{Call, Reply};

use crate::crd::HostState;
use crate::host::draft::Draft;
use crate::host::memory::Memory;
use crate::host::step::{Flow, Halt};
use crate::host::transitions::Why;

pub fn run(draft: &mut Draft) -> Flow {
    intake::take_in(draft)?;
    retry::if_asked(draft)?;
    delete::begin(draft)?;
    detach::if_asked(draft)?;
    let Err(halt) = match draft.state() {
        HostState::None | HostState::Unmanaged => intake::discover(draft),
        HostState::Registering => register::finish(draft),
        HostState::Inspecting => inspect::run(draft),
        HostState::MatchProfile => draft.enter(Why::Inspected),
        HostState::Preparing => prepare::run(draft),
        HostState::Available | HostState::Ready => available::run(draft),
        HostState::Provisioning => provision::run(draft),
        HostState::Provisioned => running::provisioned(draft),
        HostState::ExternallyProvisioned => running::external(draft),
        HostState::Deprovisioning => deprovision::run(draft),
        HostState::PoweringOffBeforeDelete => delete::power_off(draft),
        HostState::Deleting => delete::finish(draft),
    };
    if matches!(halt, Halt::Detach) { detach::now(draft) } else { Err(halt) }
}

pub fn note_accepted(memory: &mut Memory, call: &Call, reply: &Reply) {
    register::note_accepted(memory, call, reply);
    inspect::note_accepted(memory, call);
    power::note_accepted(memory, call);
}
