//! What a host's spec and annotations ask for.

use pyrite_provisioner::Bmc;
use serde_json::Value;

use crate::Settings;
use crate::crd::{BareMetalHostSpec, CustomDeploy, Image, ProvisioningStatus};
use crate::host::incident::BadInput;
use crate::host::parsed::Asked;
use crate::host::progress::Attempt;
use crate::object::annotations::{
    self, DETACHED, Detach, FORCE_DELETE, INSPECT, RESOLVE, Resolution,
};
use crate::object::meta;
use crate::shard::Ownership;
use crate::validate::{Blocks, Fault};

#[derive(Clone, Copy)]
pub struct Desired<'a> {
    pub spec: &'a BareMetalHostSpec,
    asked: &'a Asked,
    raw: &'a Value,
    settings: &'a Settings,
}

impl<'a> Desired<'a> {
    pub fn new(asked: &'a Asked, raw: &'a Value, settings: &'a Settings) -> Self {
        Self { spec: &asked.spec, asked, raw, settings }
    }

    pub fn annotation(self, name: &str) -> Option<&'a str> {
        meta::annotation(self.raw, name)
    }

    pub fn is_terminating(self) -> bool {
        meta::is_terminating(self.raw)
    }

    /// The deletion is forced. A detach has its own promises, which come first.
    pub fn is_abandoned(self) -> bool {
        self.is_terminating() && self.annotation(FORCE_DELETE).is_some() && self.detach().is_none()
    }

    pub fn is_external(self) -> bool {
        self.spec.externally_provisioned
    }

    /// A host goes to another shard by way of a plain detach.
    pub fn detach(self) -> Option<Detach> {
        let asked = self.annotation(DETACHED).map(Detach::parse);
        asked.or_else(|| self.is_leaving().then(Detach::default))
    }

    pub fn is_leaving(self) -> bool {
        Ownership::of(self.raw, self.settings.shard.as_ref()) == Ownership::Leaving
    }

    pub fn resolution(self) -> Option<Resolution> {
        self.annotation(RESOLVE)?.parse().ok()
    }

    /// What is wrong with the host's name and spec.
    pub fn faults(self) -> &'a [Fault] {
        &self.asked.faults
    }

    /// Why the host cannot begin this phase.
    pub fn fault_blocking(self, phase: Blocks) -> Result<(), BadInput> {
        let found = self.faults().iter().find(|fault| fault.blocks == phase);
        found.map_or(Ok(()), |fault| Err(BadInput::new(fault)))
    }

    pub fn bmc(self) -> Option<&'a Bmc> {
        self.asked.bmc.as_ref()
    }

    pub fn inspection_is_disabled(self) -> bool {
        annotations::inspection_is_disabled(self.raw) || self.is_external()
    }

    pub fn inspection_is_requested(self) -> bool {
        self.annotation(INSPECT).is_some() && !self.inspection_is_disabled()
    }

    pub fn image(self) -> Option<&'a Image> {
        self.spec.image.as_ref().filter(|image| !image.url.is_empty())
    }

    /// At [`Self::image`].
    pub fn attempt(self) -> Option<&'a Attempt> {
        self.image().and(self.asked.attempt.as_ref())
    }

    pub fn custom_deploy(self) -> Option<&'a CustomDeploy> {
        self.spec.custom_deploy.as_ref().filter(|custom| !custom.method.is_empty())
    }

    pub fn wants_deployment(self) -> bool {
        self.image().is_some() || self.custom_deploy().is_some()
    }

    pub fn has_root_volume(self) -> bool {
        let volumes = self.spec.raid.as_ref().and_then(|raid| raid.software_volumes.listed());
        volumes.unwrap_or_default().iter().any(|volume| volume.root_volume)
    }

    /// Whether the spec no longer asks for what the status says is deployed. Checksums do not count.
    pub fn differs_from(self, deployed: &ProvisioningStatus) -> bool {
        let url = self.image().map(|image| &image.url);
        !self.wants_deployment()
            || deployed.image.as_ref().is_some_and(|image| Some(&image.url) != url)
            || (deployed.custom_deploy.as_ref())
                .is_some_and(|it| !it.method.is_empty() && Some(it) != self.custom_deploy())
    }

    pub fn take_as_deployed(self, deployed: &mut ProvisioningStatus) {
        deployed.image = self.image().cloned();
        deployed.custom_deploy = self.custom_deploy().cloned();
    }
}
