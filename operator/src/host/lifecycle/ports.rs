//! A node's ports, by which the agent finds it, and the boot MAC that only one host may have.

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::{Call, Next, Waiting};
use uuid::Uuid;

use crate::crd::{ErrorType, HostState};
use crate::host::draft::Draft;
use crate::host::incident::BadInput;
use crate::host::inputs::enrollment;
use crate::host::memory::{Hint, Scope};
use crate::host::objects::{self, Freshness};
use crate::host::observed::Fact;
use crate::host::resources::hardware_data;
use crate::host::step::{Flow, known};
use crate::host::transitions::Why;
use crate::host::{errors, operation};
use crate::seam::Kind;
use crate::validate::is_mac;

const ERROR: ErrorType = ErrorType::Registration;

/// The node and the boot MAC for which the ports were last found complete.
#[derive(Clone, Default, PartialEq)]
struct Complete(Uuid, String);

impl Hint for Complete {
    const SCOPE: Scope = Scope::Host;
}

fn boot_mac(draft: &Draft) -> String {
    draft.desired.spec.boot_mac_address.to_ascii_lowercase()
}

pub fn label(node: &Node) -> String {
    node.status.name.clone().unwrap_or_else(|| node.status.uuid.to_string())
}

/// A node made anew needs the ports of the old one.
pub fn sync(draft: &mut Draft, node: &Node) -> Flow<()> {
    let (uuid, boot_mac) = (node.status.uuid, boot_mac(draft));
    let complete = Complete(uuid, boot_mac.clone());
    if draft.memory.get::<Complete>() == complete {
        return Ok(());
    }
    // People correct the HardwareData when a NIC is replaced, and the status does not follow.
    let resource = objects::resource(draft, Kind::HARDWARE_DATA, Freshness::Cached)?;
    let hardware =
        resource.and_then(hardware_data::hardware_in).or_else(|| draft.status.hardware.clone());
    let nics = hardware.iter().flat_map(|hardware| &hardware.nics);
    let inspected = nics.map(|nic| (nic.mac.to_ascii_lowercase(), nic.pxe));
    let wanted = [(boot_mac.clone(), true)].into_iter().chain(inspected);
    for (mac, pxe) in wanted.filter(|(mac, _)| is_mac(mac)) {
        let ports = known(draft.seen.facts.ports.as_ref(), || Fact::Ports(uuid))?;
        if ports.iter().any(|port| port.address == mac) {
            continue;
        }
        match owner_of(draft, &mac)? {
            None if node.status.reservation.is_some() => {
                return operation::follow(draft, Next::Wait(Waiting::Lock), ERROR);
            }
            None => return operation::call(draft, Call::AddPort { node: uuid, mac, pxe }, ERROR),
            Some(owner)
                if mac == boot_mac
                    && owner.status.uuid != uuid
                    && !draft.desired.is_terminating() =>
            {
                return refuse_boot_mac(draft, &label(owner));
            }
            // Some servers all report the same address for the NIC that leads to their BMC.
            Some(_) => {}
        }
    }
    *draft.memory.edit() = complete;
    Ok(())
}

pub fn owner_of_boot_mac<'a>(draft: &Draft<'a>) -> Flow<Option<&'a Node>> {
    Some(boot_mac(draft)).filter(|mac| is_mac(mac)).map_or(Ok(None), |mac| owner_of(draft, &mac))
}

fn owner_of<'a>(draft: &Draft<'a>, mac: &str) -> Flow<Option<&'a Node>> {
    Ok(known(draft.seen.facts.mac_owners.get(mac), || Fact::MacOwner(mac.into()))?.as_ref())
}

/// Ironic's ports do not show a server whose host is detached, or whose node was lost.
pub fn refuse_a_second_host(draft: &mut Draft) -> Flow<()> {
    if draft.state() != HostState::Registering || draft.desired.is_external() {
        return Ok(());
    }
    match known(draft.seen.facts.mac_rival.as_ref(), || Fact::MacRival)? {
        Some(rival) => refuse_boot_mac(draft, &enrollment::node_name(rival)),
        None => Ok(()),
    }
}

pub fn refuse_boot_mac<T>(draft: &mut Draft, owner: &str) -> Flow<T> {
    let message =
        format!("spec.bootMACAddress: {} already belongs to the node {owner}", boot_mac(draft));
    if draft.desired.is_terminating() {
        return errors::give_up(draft, Why::LeftAlone, &message);
    }
    errors::reject(draft, ERROR, BadInput::new(message))
}
