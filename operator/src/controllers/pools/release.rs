//! Giving back the host of a deleted Machine.

use super::machine::own_host;
use super::report::{self, hands_off, rest_with, work_of};
use super::{Action, MACHINE_FINALIZER, SET_LABEL};
use crate::controllers::host_view::Host;
use crate::controllers::{Flow, Step, View, consumer, write, write_and_tell};
use crate::crd::{HostState, Machine, MachineReason as Reason};
use crate::object::stored::Stored;
use crate::object::{links, meta};
use crate::seam::{Kind, Request, Timer, Wake};

pub fn release(view: &View, machine: &Stored<Machine>) -> Flow {
    if let Some(host) = own_host(view, machine)? {
        return give_back(view, machine, &host);
    }
    let chosen = links::chosen_host(machine);
    if let Some(untaken) = chosen.filter(|it| links::bound_host(machine).as_ref() != Some(it)) {
        view.read(Kind::MACHINE, &machine.key())?;
        consumer::decline(view, machine, &untaken)?;
    }
    keep_name(view, machine)?;
    write(Request::Update(Kind::MACHINE, meta::without_finalizer(machine, MACHINE_FINALIZER)))
}

/// The last operator may have asked for this very Machine too. While it exists, that is refused.
fn keep_name(view: &View, machine: &Stored<Machine>) -> Flow<()> {
    let is_in_set = links::label(machine, SET_LABEL).is_some();
    if !is_in_set || view.now >= view.late_machines_until {
        return Ok(());
    }
    let why = "Waiting for a request of the last operator, which may be on its way";
    report::store(view, machine, None, &(Reason::OperatorRestarted, why.into()))?;
    Err(Step::Rest(Wake::At(view.late_machines_until, Timer::Work)))
}

fn give_back(view: &View, machine: &Stored<Machine>, host: &Host) -> Flow {
    if let Some(finding) = hands_off(host) {
        return rest_with(view, machine, Some(host), &finding);
    }
    use HostState::{Deprovisioning, ExternallyProvisioned, Provisioned, Provisioning, Unmanaged};
    let state = meta::state_of(host);
    // What we did not install, we neither erase nor switch off.
    let is_foreign = links::is_external(host) || matches!(state, Unmanaged | ExternallyProvisioned);
    let has_image = matches!(state, Provisioning | Provisioned | Deprovisioning)
        || (state == HostState::Registering && links::deployed_image(host).is_some());

    let mut spec = host.spec().clone();
    if !is_foreign {
        (spec.image, spec.user_data, spec.custom_deploy) = (None, None, None);
        // With cleaning turned off, a server that stayed on would boot the old system again.
        spec.online = Some(spec.disable_power_off);
    }
    let finding = work_of(host, Reason::HostDeprovisioning);
    if spec == *host.spec() && has_image && !is_foreign {
        return rest_with(view, machine, Some(host), &finding);
    }
    // A namesake of this Machine may have the host by now.
    view.read(Kind::MACHINE, &machine.key())?;
    report::store(view, machine, Some(host), &finding)?;
    if has_image && !is_foreign {
        return write(Request::Update(Kind::HOST, host.with_spec(&spec)));
    }
    spec.consumer_ref = None;
    let remark = if is_foreign { ", and left its server as it is" } else { "" };
    let event =
        Action::HostReleased.event(format!("Gave back the host {}{remark}", host.key().name));
    write_and_tell(
        Request::Update(Kind::HOST, host.with_spec(&spec)),
        event.request(machine, view.now),
    )
}
