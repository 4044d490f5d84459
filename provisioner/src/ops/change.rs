//! Changing RAID, BIOS settings and firmware: by manual cleaning on a free server, and by servicing
//! on one that runs an image. Ironic keeps no account of what was asked for, so the caller does.

use pyrite_api_spec::wire::{Node, ProvisionRequest};
use pyrite_api_spec::{ProvisionState as State, Verb};
use serde_json::{Value, json};

use super::{Next, abort, failed, resting, start, stranded, when_unlocked};
use crate::patch::Patch;
use crate::{Bmc, Call};

/// What is yet to be done to a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    pub raid: Option<Raid>,
    /// Names and values.
    pub bios: Vec<(String, Value)>,
    /// Components and the URLs of their images.
    pub firmware: Vec<(String, String)>,
}

/// Ironic's logical disks, to replace the present ones. With none, those are only removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Raid {
    Hardware(Vec<Value>),
    Software(Vec<Value>),
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn steps(&self) -> Vec<Value> {
        let step = |interface, step| json!({"interface": interface, "step": step});
        let with = |interface, step, settings: Vec<Value>| {
            let args = (!settings.is_empty()).then(|| json!({"settings": settings}))?;
            Some(json!({"interface": interface, "step": step, "args": args}))
        };
        let bios = self.bios.iter().map(|(name, value)| json!({"name": name, "value": value}));
        let firmware =
            self.firmware.iter().map(|(part, url)| json!({"component": part, "url": url}));
        let software = matches!(self.raid, Some(Raid::Software(_)));
        let builds = self.raid.as_ref().is_some_and(|raid| !raid.disks().is_empty());
        let steps = [
            self.raid.is_some().then(|| step("raid", "delete_configuration")),
            software.then(|| step("deploy", "erase_devices_metadata")),
            builds.then(|| step("raid", "create_configuration")),
            with("bios", "apply_configuration", bios.collect()),
            with("firmware", "update", firmware.collect()),
        ];
        steps.into_iter().flatten().collect()
    }
}

impl Raid {
    fn disks(&self) -> &[Value] {
        let (Self::Hardware(disks) | Self::Software(disks)) = self;
        disks
    }

    /// The next write that the node needs before it can be cleaned for this.
    fn set_up(&self, node: &Node, bmc: &Bmc) -> Option<Call> {
        let interface = match self {
            Self::Hardware(_) => bmc.raid_interface(),
            Self::Software(_) => "agent",
        };
        let mut patch = Patch::default();
        patch.text("raid_interface", node.raid_interface.as_deref(), interface);
        let target = json!({"logical_disks": self.disks()});
        let is_set =
            self.disks().is_empty() || node.target_raid_config.as_ref() == target.as_object();
        patch
            .into_call(node)
            .or_else(|| (!is_set).then_some(Call::SetRaid(node.status.uuid, target)))
    }
}

/// Done once the node is at rest, has not failed, and there are no `changes`.
pub fn prepare(node: &Node, changes: &Changes, bmc: &Bmc) -> Next {
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::CleanFailed) => failed(node, "Preparation", start(node, Verb::Manage)),
        Ok(_) if changes.is_empty() => Next::Done,
        Ok(State::Manageable) => {
            match changes.raid.as_ref().and_then(|raid| raid.set_up(node, bmc)) {
                Some(call) => when_unlocked(node, call),
                None => {
                    let mut request = ProvisionRequest::from(Verb::Clean);
                    request.clean_steps = changes.steps();
                    start(node, request)
                }
            }
        }
        Ok(State::Available | State::InspectFailed | State::AdoptFailed) => {
            start(node, Verb::Manage)
        }
        Ok(state) => stranded(state, "Preparation"),
    }
}

/// Like [`prepare`], for an active node. It reboots the server, and leaves its disks alone.
pub fn service(node: &Node, changes: &Changes) -> Next {
    let mut request = ProvisionRequest::from(Verb::Service);
    request.service_steps = Changes { raid: None, ..changes.clone() }.steps();
    let has_steps = !request.service_steps.is_empty();
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::ServiceFailed) if has_steps => failed(node, "Servicing", start(node, request)),
        Ok(State::ServiceFailed) => failed(node, "Servicing", stop_servicing(node)),
        Ok(State::Active) if has_steps => start(node, request),
        Ok(_) => Next::Done,
    }
}

/// Gives up servicing that waits or has failed, and boots the server's own image again.
pub fn stop_servicing(node: &Node) -> Next {
    match node.status.provision_state {
        Some(State::ServiceWait | State::ServiceHold) => abort(node),
        Some(State::ServiceFailed) => start(node, Verb::Abort),
        _ => resting(node).map_or_else(Next::Wait, |_| Next::Done),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raid_comes_first_and_only_software_raid_erases() {
        let names = |raid| {
            let (bios, firmware) = (vec![("a".into(), json!(1))], vec![("bmc".into(), "u".into())]);
            let steps = Changes { raid: Some(raid), bios, firmware }.steps();
            steps.iter().filter_map(|it| it["step"].as_str()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(
            names(Raid::Hardware(Vec::new())),
            "delete_configuration apply_configuration update"
        );
        assert_eq!(
            names(Raid::Software(vec![json!({})])),
            "delete_configuration erase_devices_metadata create_configuration apply_configuration update"
        );
    }
}
