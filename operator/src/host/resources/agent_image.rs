//! Which agent a host boots: the operator's own, or that of its PreprovisioningImage.

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Cleaning, Enrollment};
use serde_json::{Value, json};

use crate::crd::{
    AgentImageFormat, ErrorType, HostState, ImageFormat, InspectionMode, PreprovisioningImageSpec,
    PreprovisioningImageStatus,
};
use crate::host::draft::{Draft, Flow};
use crate::host::resources::{Freshness, section};
use crate::object::{conditions, meta};
use crate::seam::{Kind, Request};

pub const AGENT_IMAGE_WAIT: &str = "the PreprovisioningImage to be ready";
const KIND: Kind = Kind::AGENT_IMAGE;

pub enum Agent {
    /// It is in the node's settings, or none is needed.
    Settled,
    Pending,
    Unusable(String),
}

impl Draft<'_> {
    pub fn choose_agent(&mut self, wanted: &mut Enrollment) -> Flow<Agent> {
        if !self.seen.settings.build_preprov_image {
            wanted.ramdisk = self.seen.settings.ramdisk.clone();
            return Ok(Agent::Settled);
        }
        if !self.may_boot_agent() {
            return Ok(Agent::Settled);
        }
        let iso = (!wanted.bmc.boots_from_network()).then_some(AgentImageFormat::Iso);
        let spec = PreprovisioningImageSpec {
            accept_formats: iso.into_iter().chain([AgentImageFormat::Initrd]).collect(),
            architecture: wanted.architecture.clone(),
            network_data_name: self.spec.preprovisioning_network_data_name.clone(),
        };
        let Some(resource) = self.resource(KIND, Freshness::Cached)? else {
            let resource = self.as_it_should_be(&self.new_held_resource(KIND, json!(spec)), &spec);
            self.try_write(Request::Create(KIND, resource))?;
            return Ok(Agent::Unusable("The PreprovisioningImage cannot be created".into()));
        };
        let status: PreprovisioningImageStatus = section(resource, "status").unwrap_or_default();
        if meta::is_terminating(resource) {
            // Its builder has stopped, and what it built last is all that a cleaning can get.
            let agent = self.take_agent(&status, &spec, wanted);
            if !matches!(agent, Agent::Settled)
                && meta::has_finalizer(resource, meta::finalizer_of(KIND))
            {
                self.let_go(KIND, resource)?;
            }
            return Ok(agent);
        }
        let fixed = self.as_it_should_be(resource, &spec);
        if fixed != *resource && !self.is_terminating() {
            self.try_write(Request::Update(KIND, fixed))?;
        }
        let generation = meta::generation(resource);
        let holding =
            |name| conditions::find(&status.conditions, name).filter(|it| it.status == "True");
        if let Some(error) = holding("Error")
            .filter(|it| it.observed_generation.is_none_or(|it| Some(it) == generation))
        {
            return Ok(Agent::Unusable(format!(
                "The PreprovisioningImage has failed: {}",
                error.message
            )));
        }
        let network_data = match spec.network_data_name.as_str() {
            name if meta::is_object_name(name) => self.object(Kind::SECRET, name)?,
            _ => None,
        };
        let is_current = status.architecture == spec.architecture
            && status.network_data.name == spec.network_data_name
            && network_data
                .is_none_or(|secret| status.network_data.version == meta::version(secret))
            && holding("Ready").is_some_and(|ready| ready.observed_generation == generation);
        Ok(if is_current { self.take_agent(&status, &spec, wanted) } else { Agent::Pending })
    }

    /// Goes on unless the node is at rest and its image cannot be had.
    pub fn judge_agent(&mut self, node: &Node, agent: Agent) -> Flow<()> {
        let is_live_iso =
            self.wanted_image().is_some_and(|it| it.format == Some(ImageFormat::LiveIso));
        let is_provisioning = self.state() == HostState::Provisioning;
        // Neither a deployment that has begun nor a deletion waits for a newer agent.
        let can_do_without = ops::has_agent(node) && (is_provisioning || self.is_terminating())
            || is_provisioning && is_live_iso;
        match agent {
            _ if can_do_without => {}
            Agent::Settled => {}
            Agent::Unusable(why)
                if ops::Activity::of(&node.status).is_none() && !self.is_stable() =>
            {
                let why = self.redact(&why);
                return match self.is_terminating() {
                    true => self.fail(ErrorType::Registration, &why),
                    false => self.reject(ErrorType::Registration, &why),
                };
            }
            Agent::Pending | Agent::Unusable(_) => self.lacks_agent = true,
        }
        Ok(())
    }

    pub fn require_agent(&mut self) -> Flow<()> {
        if self.lacks_agent { self.stall_for(AGENT_IMAGE_WAIT) } else { Ok(()) }
    }

    fn may_boot_agent(&self) -> bool {
        match self.state() {
            HostState::Inspecting => self.spec.inspection_mode != Some(InspectionMode::Fast),
            HostState::Preparing
            | HostState::Available
            | HostState::Ready
            | HostState::Provisioning => true,
            HostState::Deprovisioning => self.cleaning() == Cleaning::Automated,
            _ => self.servicing,
        }
    }

    fn as_it_should_be(&self, resource: &Value, spec: &PreprovisioningImageSpec) -> Value {
        let mut fixed = resource.clone();
        let old: PreprovisioningImageSpec = section(resource, "spec").unwrap_or_default();
        meta::apply_changes(&mut fixed["spec"], &json!(old), json!(spec));
        for (name, value) in self.host.metadata.labels.iter().flatten() {
            fixed["metadata"]["labels"][name] = value.as_str().into();
        }
        if !meta::has_finalizer(resource, meta::finalizer_of(KIND)) {
            meta::push(&mut fixed, "finalizers", meta::finalizer_of(KIND).into());
        }
        fixed
    }

    fn take_agent(
        &self,
        built: &PreprovisioningImageStatus,
        spec: &PreprovisioningImageSpec,
        wanted: &mut Enrollment,
    ) -> Agent {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let format = built.format.filter(|format| spec.accept_formats.contains(format));
        match format.zip(given(&built.image_url)) {
            None => return Agent::Pending,
            Some((AgentImageFormat::Iso, url)) => wanted.ramdisk.iso = Some(url),
            Some((AgentImageFormat::Initrd, url)) => {
                let own = self.seen.settings.agent_kernel.clone();
                let Some(kernel) = given(&built.kernel_url).or(own) else {
                    return Agent::Unusable("The PreprovisioningImage has no kernelUrl, and DEPLOY_KERNEL_URL is not set".into());
                };
                wanted.ramdisk.kernel_and_initrd = Some((kernel, url));
                wanted.kernel_parameters = given(&built.extra_kernel_params);
            }
        }
        Agent::Settled
    }
}
