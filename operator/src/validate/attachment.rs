//! The rules for a HostNetworkAttachment.

use serde_json::Value;

use super::{Fault, Rules, checking_spec, spec_of, those_that_hold};
use crate::crd::{HostNetworkAttachmentSpec, SwitchPortMode};
use crate::seam::{Key, Object};

pub const ATTACHMENT: Rules = Rules::freely_changed(faults);

const MOST_USERS_NAMED: usize = 5;

fn faults(attachment: &Value) -> Vec<Fault> {
    checking_spec(attachment, |spec: HostNetworkAttachmentSpec| {
        let mut faults = those_that_hold([(
            spec.mode == SwitchPortMode::Access && !spec.allowed_vlans.is_empty(),
            "spec.allowedVLANs",
            "needs the mode trunk or hybrid",
        )]);
        faults.extend(spec.allowed_vlans.iter().enumerate().filter_map(|(index, entry)| {
            Some(Fault::new(format!("spec.allowedVLANs[{index}]"), bad_vlans(entry)?))
        }));
        faults
    })
}

fn bad_vlans(entry: &str) -> Option<&'static str> {
    let id = |text: &str| text.parse::<u16>().ok().filter(|id| (1..=4094).contains(id));
    match entry.splitn(2, '-').map(id).collect::<Option<Vec<_>>>().as_deref() {
        None => Some("must be a VLAN from 1 to 4094, or a range of them"),
        Some([first, last]) if first >= last => Some("must ascend"),
        Some(_) => None,
    }
}

/// Whether going from `old` to `new`, or to nothing, would change a host's ports behind its back.
pub fn disturbs_users(old: &Value, new: Option<&Value>) -> bool {
    let spec = spec_of::<HostNetworkAttachmentSpec>;
    new.is_none_or(|new| spec(new) != spec(old))
}

/// Names the interfaces of `hosts` that refer to the attachment, if any do.
pub fn in_use_fault(attachment: &Value, hosts: &[Object]) -> Option<Fault> {
    let (wanted, mut users) = (Key::of(attachment), Vec::new());
    for host in hosts {
        let key = Key::of(host);
        let interfaces = host["spec"]["networkInterfaces"].as_array().into_iter().flatten();
        for (index, interface) in interfaces.enumerate() {
            let reference = &interface["hostNetworkAttachment"];
            let namespace = reference["namespace"].as_str().filter(|it| !it.is_empty());
            if reference["name"] == wanted.name
                && namespace.unwrap_or(&key.namespace) == wanted.namespace
            {
                users.push(format!("{key} (networkInterfaces[{index}])"));
            }
        }
    }
    let unnamed = users.len().saturating_sub(MOST_USERS_NAMED);
    users.truncate(MOST_USERS_NAMED);
    users.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
    let why = format!("can neither change nor go while hosts use it: {}", users.join(", "));
    (!users.is_empty()).then(|| Fault::new("spec", why))
}
