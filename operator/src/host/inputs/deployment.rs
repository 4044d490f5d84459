//! What a host's server is to be deployed with.

use pyrite_api_spec::wire::Properties;
use pyrite_provisioner::{Bmc, Deployment, ImageSource};

use crate::crd::BootMode;
use crate::host::draft::Draft;
use crate::host::evidence;
use crate::host::incident::{BadInput, Checked, checked};
use crate::host::inputs::{config_drive, image, pull_secret};
use crate::object::{Event, meta};
use crate::validate::Blocks;

/// All but the pull secret and the config drive, which are read only when they are sent.
pub fn build(draft: &Draft) -> Result<Deployment, BadInput> {
    let (desired, provisioning) = (draft.desired, &draft.status.provisioning);
    let custom = desired.custom_deploy();
    let mut deployment = Deployment::default();
    deployment.instance_uuid = meta::uid(&draft.seen.raw).into();
    deployment.mark = evidence::deployment_mark(draft, desired.image());
    deployment.image = desired.image().map(|it| image::source(it, custom.is_some())).transpose()?;
    deployment.custom_step = custom.map(|custom| custom.method.clone());
    deployment.root_device =
        provisioning.root_device_hints.as_ref().map(image::root_device).unwrap_or_default();
    deployment.secure_boot = provisioning.boot_mode == Some(BootMode::UefiSecureBoot);
    deployment.persistent_boot = match (&deployment.image, custom) {
        (Some(ImageSource::LiveIso { .. }), _) => draft.seen.settings.live_iso_boot,
        (_, None) => draft.seen.settings.disk_boot,
        (_, Some(_)) => Default::default(),
    };
    Ok(deployment)
}

pub fn with_pull_secret(draft: &mut Draft, mut deployment: Deployment) -> Checked<Deployment> {
    deployment.pull_secret = checked!(pull_secret::get(draft)?);
    Ok(Ok(deployment))
}

/// Checks all the input of a deployment, and gives its config drive.
pub fn check(draft: &mut Draft) -> Checked<Option<Properties>> {
    let desired = draft.desired;
    // An image with no URL is none, and in the way of no custom deployment.
    if desired.image().is_some() || desired.spec.image.is_none() {
        checked!(desired.fault_blocking(Blocks::Provisioning));
    }
    checked!(desired.fault_blocking(Blocks::Agent));
    checked!(desired.bmc().map_or(Ok(()), |bmc| match_profile(draft, bmc)));
    checked!(config_drive::preprovisioning_network_data(draft)?);
    checked!(pull_secret::get(draft)?);
    if !checked!(build(draft)).takes_config_drive() {
        return Ok(Ok(None));
    }
    Ok(config_drive::build(draft)?.map(Some))
}

/// The profile is chosen once. It gives the root disk of a host that has no hints.
pub fn match_profile(draft: &mut Draft, bmc: &Bmc) -> Result<(), BadInput> {
    let spec = draft.desired.spec;
    let fallback = if bmc.is_libvirt() { "libvirt" } else { "unknown" };
    let chosen = [&draft.status.hardware_profile, &spec.hardware_profile];
    let profile =
        chosen.into_iter().find(|name| !name.is_empty()).map_or(fallback, |it| it).to_owned();
    let default_hints = image::profile_hints(&profile)?;
    let hints = spec.root_device_hints.clone().unwrap_or(default_hints);
    draft.status.provisioning.root_device_hints =
        Some(hints).filter(|_| !draft.desired.has_root_volume());
    if draft.status.hardware_profile != profile {
        draft.events.push(Event::new("ProfileSet", format!("The hardware profile is {profile}")));
        draft.status.hardware_profile = profile;
    }
    Ok(())
}
