//! From `available` to `provisioned` and back.

use pyrite_api_spec::wire::{Node, Properties};
use pyrite_api_spec::{ProvisionState, Verb};
use pyrite_provisioner::ops::Activity;
use pyrite_provisioner::{Call, Deployment, ImageSource, Next, ops};

use crate::crd::{BootMode, CustomDeploy, ErrorType, HostState, Image};
use crate::host::Fact;
use crate::host::draft::{Draft, Flow, known};
use crate::host::inputs::image;
use crate::host::inputs::secrets::{BadInput, Checked, checked};
use crate::host::resources::Freshness;
use crate::object::{Event, meta};
use crate::seam::Wake;
use crate::validate::Blocks;

const ERROR: ErrorType = ErrorType::Provisioning;

impl<'a> Draft<'a> {
    pub fn stand_by(&mut self) -> Flow {
        let node = self.registered_node()?;
        if self.spec.externally_provisioned {
            self.doubt_software_raid();
            return self.enter(HostState::ExternallyProvisioned);
        }
        if self.inspection_is_requested() {
            self.take_slot(node)?;
            return self.enter(HostState::Inspecting);
        }
        if !self.wants_deployment()
            || self.wanted_image() != self.status.last_attempted_image.as_ref()
        {
            self.status.provisioning_fail_count = 0;
            self.status.last_attempted_image = None;
        }
        let deployed_late = self.was_deployed_late(node)?;
        if deployed_late && !self.wants_deployment() {
            return self.enter(HostState::Deprovisioning);
        }
        if !deployed_late && self.needs_preparation(node, Freshness::Cached)? {
            return self.enter(HostState::Preparing);
        }
        if !deployed_late && (!self.wants_deployment() || !self.wants_power()) {
            if self.wants_deployment() && !self.spec.online {
                self.note("Provisioning waits for spec.online to be true.".into());
            }
            self.finish_reboot(node)?;
            return self.keep_power(node);
        }

        let (failures, limit) =
            (self.status.provisioning_fail_count, self.seen.settings.max_provisioning_retries);
        if limit > 0 && failures >= limit {
            let advice = "change spec.image or reset status.provisioningFailCount to try again";
            return self.reject(
                ERROR,
                &format!("Provisioning has failed {failures} times, which is the limit; {advice}"),
            );
        }
        // Bad input is found here, before anything has been erased for its sake.
        self.deployment_and_drive()?;
        self.clear_error();
        self.take_slot(node)?;
        // The watch of a resource may lag behind that of the host, and this is the last chance.
        if !deployed_late && self.needs_preparation(node, Freshness::Live)? {
            return self.enter(HostState::Preparing);
        }
        self.status.last_attempted_image = self.wanted_image().cloned();
        self.status.provisioning.custom_deploy = self.wanted_custom_deploy().cloned();
        self.enter(HostState::Provisioning)
    }

    pub fn provision(&mut self) -> Flow {
        let node = self.registered_node()?;
        if self.provisioning_is_cancelled() {
            return self.enter(HostState::Deprovisioning);
        }
        self.status.last_attempted_image = self.wanted_image().cloned();
        let mut deployment = self.deployment().or_else(|bad| self.reject_input(bad))?;
        self.reboot_work(node, ERROR)?;
        if node.status.provision_state == Some(ProvisionState::Available) {
            deployment.pull_secret = self.pull_secret()?.or_else(|bad| self.reject_input(bad))?;
        }
        let next = match ops::provision(node, &deployment) {
            Next::Call(Call::Provision(uuid, mut request)) if request.target == Verb::Active => {
                request.configdrive = self.deployment_and_drive()?;
                self.await_late_undeploy()?;
                match known(self.seen.facts.obstacles.as_deref(), || Fact::Obstacles(uuid))? {
                    [] => Next::Call(Call::Provision(uuid, request)),
                    found => {
                        let reason = format!("Ironic cannot deploy the node: {}", found.join("; "));
                        Next::Failed { reason, retry: None }
                    }
                }
            }
            next => next,
        };
        if matches!(next, Next::Failed { .. }) && self.may_retry(ERROR) {
            self.status.provisioning_fail_count =
                self.status.provisioning_fail_count.saturating_add(1);
            // The error stays, and with it the leave to retry a failed cleaning at once.
            return self.enter_keeping_error(HostState::Deprovisioning);
        }
        self.follow(next, ERROR)?;
        self.finish_provisioning()
    }

    /// Stores `provisioned` if the node has got there, whatever else is going on.
    pub fn notice_finished_deployment(&mut self, node: &Node) -> Flow<()> {
        let finished = self.state() == HostState::Provisioning
            && !self.provisioning_is_cancelled()
            && self
                .deployment()
                .is_ok_and(|deployment| ops::provision(node, &deployment) == Next::Done);
        if finished { self.finish_provisioning() } else { Ok(()) }
    }

    pub fn keep_provisioned(&mut self) -> Flow {
        let node = self.registered_node()?;
        if self.differs_from(self.status.provisioning.image.as_ref()) {
            if self.wants_deployment() {
                // A running image is not wiped to make way for one that cannot be deployed.
                self.deployment_and_drive()?;
            }
            self.await_late_adoption()?;
            self.doubt_servicing(Some(node))?;
            self.clear_error();
            self.take_slot(node)?;
            return self.enter(HostState::Deprovisioning);
        }
        self.keep_running(node)
    }

    pub fn keep_external(&mut self) -> Flow {
        let node = self.registered_node()?;
        if !self.spec.externally_provisioned {
            self.take_spec_as_deployed();
            return self.enter(HostState::Provisioned);
        }
        self.keep_running(node)
    }

    pub fn deprovision(&mut self) -> Flow {
        self.give_up_after_errors(
            HostState::PoweringOffBeforeDelete,
            "its disks may not be erased",
        )?;
        let node = self.registered_node()?;
        self.follow(ops::deprovision(node, self.cleaning()), ERROR)?;
        if !self.is_terminating() {
            self.drop_reboot()?;
        }
        self.doubt_software_raid();
        self.status.provisioning.image = None;
        self.status.provisioning.custom_deploy = None;
        self.events.push(Event::new("DeprovisioningComplete", "The image is off the server"));
        self.enter(if self.is_terminating() {
            HostState::PoweringOffBeforeDelete
        } else {
            HostState::Available
        })
    }

    pub fn provisioning_is_cancelled(&self) -> bool {
        self.differs_from(self.status.last_attempted_image.as_ref())
    }

    /// Whether requests of a crashed operator have deployed this host after it became available.
    pub fn was_deployed_late(&self, node: &Node) -> Flow<bool> {
        use ProvisionState::{Active, DeployFailed, DeployWait, Deploying};
        if !matches!(
            node.status.provision_state,
            Some(Deploying | DeployWait | DeployFailed | Active)
        ) {
            return Ok(false);
        }
        // The watcher does not follow a node's instance.
        known(self.seen.facts.node.as_ref().filter(|node| node.live), || Fact::Node)?;
        Ok(node.instance_uuid.as_deref() == Some(meta::uid(&self.seen.raw)))
    }

    fn keep_running(&mut self, node: &Node) -> Flow {
        if Activity::of(&node.status) != Some(Activity::Servicing) {
            self.follow(ops::adopt(node), ErrorType::ProvisionedRegistration)?;
        }
        self.finish_reboot(node)?;
        self.require_power_reading(node)?;
        if self.is_due_to_come_on(node) {
            self.require_data_image(node)?;
        }
        self.service(node)?;
        self.keep_power(node)
    }

    fn finish_provisioning<T>(&mut self) -> Flow<T> {
        self.take_spec_as_deployed();
        self.status.provisioning_fail_count = 0;
        self.events.push(Event::new("ProvisioningComplete", "The server runs its image"));
        self.enter(HostState::Provisioned)
    }

    fn take_spec_as_deployed(&mut self) {
        self.status.provisioning.image = self.wanted_image().cloned();
        self.status.provisioning.custom_deploy = self.wanted_custom_deploy().cloned();
    }

    /// Whether the spec no longer asks for what is, or is being, deployed. Checksums do not count.
    fn differs_from(&self, image: Option<&Image>) -> bool {
        let custom_deploy = self.status.provisioning.custom_deploy.as_ref();
        !self.wants_deployment()
            || image.is_some_and(|image| Some(&image.url) != self.wanted_image().map(|it| &it.url))
            || custom_deploy
                .is_some_and(|it| !it.method.is_empty() && Some(it) != self.wanted_custom_deploy())
    }

    pub fn wanted_image(&self) -> Option<&'a Image> {
        self.spec.image.as_ref().filter(|image| !image.url.is_empty())
    }

    fn wanted_custom_deploy(&self) -> Option<&'a CustomDeploy> {
        self.spec.custom_deploy.as_ref().filter(|custom| !custom.method.is_empty())
    }

    fn wants_deployment(&self) -> bool {
        self.wanted_image().is_some() || self.wanted_custom_deploy().is_some()
    }

    fn deployment(&self) -> Result<Deployment, BadInput> {
        let (custom, provisioning) = (self.wanted_custom_deploy(), &self.status.provisioning);
        let mut deployment = Deployment::default();
        deployment.instance_uuid = meta::uid(&self.seen.raw).into();
        deployment.image =
            self.wanted_image().map(|it| image::source(it, custom.is_some())).transpose()?;
        deployment.custom_step = custom.map(|custom| custom.method.clone());
        deployment.root_device =
            provisioning.root_device_hints.as_ref().map(image::root_device).unwrap_or_default();
        deployment.secure_boot = provisioning.boot_mode == Some(BootMode::UefiSecureBoot);
        deployment.persistent_boot = match (&deployment.image, custom) {
            (Some(ImageSource::LiveIso { .. }), _) => self.seen.settings.live_iso_boot,
            (_, None) => self.seen.settings.disk_boot,
            (_, Some(_)) => Default::default(),
        };
        Ok(deployment)
    }

    /// Checks all the input of a deployment, and gives its config drive.
    fn deployment_and_drive(&mut self) -> Flow<Option<Properties>> {
        self.checked_drive()?.or_else(|bad| self.reject_input(bad))
    }

    fn checked_drive(&mut self) -> Checked<Option<Properties>> {
        // An image with no URL is none, and in the way of no custom deployment.
        if self.wanted_image().is_some() || self.spec.image.is_none() {
            checked!(self.fault_blocking(Blocks::Provisioning));
        }
        checked!(self.pull_secret()?);
        if !checked!(self.deployment()).takes_config_drive() {
            return Ok(Ok(None));
        }
        Ok(self.config_drive()?.map(Some))
    }

    fn reject_input<T>(&mut self, BadInput(message): BadInput) -> Flow<T> {
        self.reject_with(ERROR, Event::of_error(ERROR, &message), Wake::Soon)
    }
}
