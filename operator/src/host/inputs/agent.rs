//! Which agent a host boots: the operator's own, or that of its PreprovisioningImage.
//!
//! Only work that boots the agent waits for it. Power and detaching never do, and a deletion
//! only while the image for its erase is being built.

use pyrite_api_spec::wire::{Node, Properties};
use pyrite_provisioner::ops::{self, Cleaning, Ramdisk};
use serde_json::{Value, json};

use crate::crd::{
    AgentImageFormat, ErrorType, HostState, ImageFormat, InspectionMode, PreprovisioningImageSpec,
    PreprovisioningImageStatus,
};
use crate::host::draft::Draft;
use crate::host::errors;
use crate::host::incident::{BadInput, Incident};
use crate::host::inputs::config_drive;
use crate::host::memory::Stall;
use crate::host::objects::{self, Freshness, section};
use crate::host::step::{Flow, Halt};
use crate::object::meta;
use crate::seam::{Kind, Request};

const KIND: Kind = Kind::AGENT_IMAGE;

pub enum Agent {
    Ready(Box<Boot>),
    Pending,
    Unusable(BadInput),
}

/// What the node is told of it.
#[derive(Default)]
pub struct Boot {
    pub ramdisk: Ramdisk,
    pub kernel_parameters: Option<String>,
    pub network_data: Option<Properties>,
}

/// Whether the work of the host's state can boot the agent.
pub fn is_needed(draft: &Draft) -> bool {
    match draft.state() {
        HostState::Inspecting => draft.desired.spec.inspection_mode != Some(InspectionMode::Fast),
        HostState::Preparing | HostState::Provisioning => true,
        HostState::Deprovisioning => draft.cleaning() == Cleaning::Automated,
        _ => draft.progress.servicing,
    }
}

/// Goes on once work may start on the node. A deletion counts an agent that cannot be had as a failure.
pub fn require(draft: &mut Draft, node: &Node, kind: ErrorType) -> Flow<()> {
    if !is_needed(draft) {
        return Ok(());
    }
    let is_terminating = draft.desired.is_terminating();
    let is_provisioning = draft.state() == HostState::Provisioning;
    let is_live_iso =
        draft.desired.image().is_some_and(|it| it.format == Some(ImageFormat::LiveIso));
    // Neither a deployment that has begun nor a deletion waits for a newer agent.
    let can_do_without = ops::has_agent(node) && (is_provisioning || is_terminating)
        || is_provisioning && is_live_iso;
    match choose(draft)? {
        Agent::Ready(_) => Ok(()),
        _ if can_do_without => Ok(()),
        _ if draft.desired.detach().is_some() => Err(Halt::Detach),
        Agent::Unusable(bad) if is_terminating => errors::fail(draft, kind, &bad.message),
        Agent::Unusable(bad) if !draft.is_stable() => {
            errors::reject(draft, ErrorType::Registration, bad)
        }
        // Registration has noted why.
        Agent::Unusable(_) => stall(draft, "an agent that can be booted"),
        Agent::Pending => stall(draft, "the PreprovisioningImage to be ready"),
    }
}

fn stall(draft: &mut Draft, what: &str) -> Flow<()> {
    if draft.seen.memory.stall != Some(Stall::AgentImage) {
        draft.incidents.push(Incident::WaitForAgentImage);
    }
    draft.memory.stall = Some(Stall::AgentImage);
    draft.wait_for(what)
}

pub fn choose(draft: &mut Draft) -> Flow<Agent> {
    let network_data = match config_drive::preprovisioning_network_data(draft)? {
        Err(_) if draft.desired.is_terminating() => None,
        Err(bad) => return Ok(Agent::Unusable(bad)),
        Ok(data) => data,
    };
    let settings = &draft.seen.settings;
    if settings.build_preprov_image {
        // The builder puts the network data into the image.
        return built_image(draft);
    }
    let boot = Boot { ramdisk: settings.ramdisk.clone(), kernel_parameters: None, network_data };
    Ok(Agent::Ready(boot.into()))
}

fn unusable(why: impl ToString) -> Agent {
    Agent::Unusable(BadInput::new(why))
}

fn built_image(draft: &mut Draft) -> Flow<Agent> {
    let boots_an_iso = draft.desired.bmc().is_some_and(|bmc| !bmc.boots_from_network());
    let iso = boots_an_iso.then_some(AgentImageFormat::Iso);
    let spec = PreprovisioningImageSpec {
        accept_formats: iso.into_iter().chain([AgentImageFormat::Initrd]).collect(),
        architecture: draft.architecture().into(),
        network_data_name: draft.desired.spec.preprovisioning_network_data_name.clone(),
    };
    let Some(resource) = objects::resource(draft, KIND, Freshness::Cached)? else {
        let resource =
            as_it_should_be(draft, &objects::new_held_resource(draft, KIND, json!(spec)), &spec);
        objects::try_write(draft, Request::Create(KIND, resource))?;
        return Ok(unusable("The PreprovisioningImage cannot be created"));
    };
    let status: PreprovisioningImageStatus = section(resource, "status").unwrap_or_default();
    if meta::is_terminating(resource) {
        // Its builder has stopped, and what it built last is all that a cleaning can get.
        let agent = take(draft, &status, &spec);
        if !matches!(agent, Agent::Ready(_))
            && meta::has_finalizer(resource, meta::finalizer_of(KIND))
        {
            objects::let_go(draft, KIND, resource)?;
        }
        return Ok(agent);
    }
    let fixed = as_it_should_be(draft, resource, &spec);
    // A deletion has no new image built, unless its server cannot boot the old one.
    let is_bootable = status.format.is_none_or(|format| spec.accept_formats.contains(&format));
    if fixed != *resource && !(draft.desired.is_terminating() && is_bootable) {
        objects::try_write(draft, Request::Update(KIND, fixed))?;
    }
    let generation = meta::generation(resource);
    let holding = |name| {
        crate::object::conditions::find(&status.conditions, name).filter(|it| it.status == "True")
    };
    if let Some(error) =
        holding("Error").filter(|it| it.observed_generation.is_none_or(|it| Some(it) == generation))
    {
        return Ok(unusable(format!("The PreprovisioningImage has failed: {}", error.message)));
    }
    let network_data = match spec.network_data_name.as_str() {
        name if meta::is_object_name(name) => objects::object(draft, Kind::SECRET, name)?,
        _ => None,
    };
    let is_current = status.architecture == spec.architecture
        && status.network_data.name == spec.network_data_name
        && network_data.is_none_or(|secret| status.network_data.version == meta::version(secret))
        && holding("Ready").is_some_and(|ready| ready.observed_generation == generation);
    Ok(if is_current { take(draft, &status, &spec) } else { Agent::Pending })
}

fn as_it_should_be(draft: &Draft, resource: &Value, spec: &PreprovisioningImageSpec) -> Value {
    let mut fixed = resource.clone();
    let old: PreprovisioningImageSpec = section(resource, "spec").unwrap_or_default();
    meta::apply_changes(&mut fixed["spec"], &json!(old), json!(spec));
    for (name, value) in meta::labels(&draft.seen.raw) {
        fixed["metadata"]["labels"][name] = value.into();
    }
    if !meta::has_finalizer(resource, meta::finalizer_of(KIND)) {
        meta::push(&mut fixed, "finalizers", meta::finalizer_of(KIND).into());
    }
    fixed
}

fn take(
    draft: &Draft,
    built: &PreprovisioningImageStatus,
    spec: &PreprovisioningImageSpec,
) -> Agent {
    let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let format = built.format.filter(|format| spec.accept_formats.contains(format));
    let mut boot = Box::<Boot>::default();
    match format.zip(given(&built.image_url)) {
        None => return Agent::Pending,
        Some((AgentImageFormat::Iso, url)) => boot.ramdisk.iso = Some(url),
        Some((AgentImageFormat::Initrd, url)) => {
            let own = draft.seen.settings.agent_kernel.clone();
            let Some(kernel) = given(&built.kernel_url).or(own) else {
                return unusable(
                    "The PreprovisioningImage has no kernelUrl, and DEPLOY_KERNEL_URL is not set",
                );
            };
            boot.ramdisk.kernel_and_initrd = Some((kernel, url));
            boot.kernel_parameters = given(&built.extra_kernel_params);
        }
    }
    Agent::Ready(boot)
}
