//! Keeping the server of a host at rest on or off.

use pyrite_api_spec::PowerTarget;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::{Next, ops};

use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::lifecycle::{power, reboot};
use crate::host::step::{Flow, Halt};
use crate::seam::Wake;

/// The last thing to do for a host in a stable state.
pub fn keep(draft: &mut Draft, node: &Node) -> Flow {
    if draft.status.error_type != Some(ErrorType::PowerManagement) {
        draft.clear_error();
    }
    sync(draft, node)?;
    draft.forget_errors();
    Err(Halt::Rest(Wake::OnChange))
}

/// Power and fencing do not wait for other work that cannot begin.
pub fn serve(draft: &mut Draft, node: &Node) -> Flow<()> {
    reboot::finish(draft, node)?;
    sync(draft, node)
}

/// Goes on once the server's power is as `spec.online` and the reboot annotations say.
pub fn sync(draft: &mut Draft, node: &Node) -> Flow<()> {
    reboot::in_place(draft, node)?;
    let target = match draft.wants_power() {
        true => PowerTarget::On,
        false if power::may_shut_down(draft, node, PowerTarget::SoftOff) => PowerTarget::SoftOff,
        false => PowerTarget::Off,
    };
    let next = match ops::power_fault(node) {
        // Ironic forgets the power state of a dead BMC's server, which asks for no change of it.
        Some(fault)
            if node.status.power_state.is_none()
                && draft.status.powered_on == draft.wants_power() =>
        {
            Next::Wait(fault)
        }
        _ => ops::power(node, power::request(draft, target)),
    };
    power::follow(draft, next)?;
    if draft.desired.spec.online && target != PowerTarget::On {
        draft.note(format!("Waiting for {}.", reboot::removal_of(&draft.reboots())));
    }
    if draft.status.error_type == Some(ErrorType::PowerManagement) {
        draft.forget_errors();
    }
    Ok(())
}
