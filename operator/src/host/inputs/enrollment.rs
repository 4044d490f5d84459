//! What the settings of a host's node should be.

use std::net::IpAddr;

use pyrite_api_spec::Microversion;
use pyrite_provisioner::ops::{self, Enrollment};
use pyrite_provisioner::{Bmc, Credentials};

use crate::crd::{BootMode, CredentialsStatus, ErrorType, InspectionMode, SecretReference};
use crate::host::draft::Draft;
use crate::host::errors;
use crate::host::incident::{BadInput, Checked, Input, checked};
use crate::host::inputs::agent::{self, Agent};
use crate::host::inputs::secrets::{self, Hold, text};
use crate::host::inputs::{config_drive, deployment};
use crate::host::memory::{Hint, Scope};
use crate::host::observed::Fact;
use crate::host::step::{Flow, known};
use crate::object::meta;
use crate::seam::{Key, Wake};
use crate::validate::{self, Blocks, Fault};

#[derive(Clone, Default)]
struct LastRead {
    credentials: CredentialsStatus,
    /// The BMC's name, and whether it stands for an IPv6 address.
    is_ipv6: Option<(String, bool)>,
}

impl Hint for LastRead {
    const SCOPE: Scope = Scope::Host;
}

pub fn node_name(host: &Key) -> String {
    format!("{}~{}", host.namespace, host.name)
}

/// The host that a node of this name belongs to.
pub fn host_of_node(name: &str) -> Option<Key> {
    name.split_once('~').map(|(namespace, name)| Key::new(namespace, name))
}

/// The settings, but for the agent's, and the Secret that they hold.
pub fn build(draft: &mut Draft) -> Checked<(Enrollment, CredentialsStatus)> {
    let found = credentials(draft)?.map_err(|bad| bad.about(Input::Credentials));
    let (login, credentials) = checked!(found);
    let mut wanted = checked!(settings(draft, login));
    wanted.credentials_version = Some(credentials.credentials_version.clone());
    wanted.media_url = media_url(draft, &wanted.bmc)?;
    Ok(Ok((wanted, credentials)))
}

pub fn add_agent(draft: &mut Draft, wanted: &mut Enrollment) -> Flow<()> {
    // An image is built while the host is available, so that it is there when work begins.
    let is_built_ahead = draft.is_stable() && !draft.is_running();
    let is_needed = agent::is_needed(draft);
    let is_built = draft.seen.settings.build_preprov_image;
    if is_built && !is_needed && !is_built_ahead {
        // This holds on to the Secret all the same.
        return config_drive::preprovisioning_network_data(draft).map(drop);
    }
    if !is_built {
        wanted.ramdisk = draft.seen.settings.ramdisk.clone();
    }
    match agent::choose(draft)? {
        Agent::Ready(boot) => {
            let agent::Boot { ramdisk, kernel_parameters, network_data } = *boot;
            (wanted.ramdisk, wanted.kernel_parameters) = (ramdisk, kernel_parameters);
            // Ironic can refuse it, which must not keep a server from being switched or deleted.
            let was_refused = !draft.seen.facts.refusals.is_empty();
            let can_do_without =
                draft.is_stable() || draft.desired.is_terminating() || draft.desired.is_external();
            wanted.network_data = network_data.filter(|_| !(was_refused && can_do_without));
        }
        Agent::Unusable(bad) if draft.is_stable() => {
            draft.note(format!("{}.", bad.message));
            draft.wake = draft.wake.or_sooner(Wake::Soon);
        }
        Agent::Pending | Agent::Unusable(_) => {}
    }
    Ok(())
}

fn credentials(draft: &mut Draft) -> Checked<(Credentials, CredentialsStatus)> {
    const FIELD: &str = "spec.bmc.credentialsName";
    let name = draft.desired.spec.bmc.as_ref().map_or("", |bmc| &bmc.credentials_name);
    let secret = checked!(secrets::get(draft, FIELD, name, Hold::Own)?);
    let part = |key| match text(secret, FIELD, &[key])?.as_deref().map(str::trim) {
        None | Some("") => Err(BadInput::new(format!("{FIELD}: the Secret {name} has no {key}"))),
        Some(part) => Ok(part.to_owned()),
    };
    let login = Credentials {
        username: checked!(part("username")),
        password: checked!(part("password")).into(),
    };
    let credentials = CredentialsStatus {
        credentials: Some(SecretReference { name: name.into(), namespace: draft.key().namespace }),
        credentials_version: meta::version(secret).into(),
    };
    let last = &mut draft.memory.edit::<LastRead>().credentials;
    if *last != credentials {
        last.clone_from(&credentials);
        errors::end_backoff(draft);
    }
    Ok(Ok((login, credentials)))
}

fn settings(draft: &mut Draft, login: Credentials) -> Result<Enrollment, BadInput> {
    let spec = draft.desired.spec;
    let details = spec.bmc.as_ref();
    let bad_address = |message: String| BadInput::new(message).about(Input::BmcAddress);
    let bmc: Bmc = (details.map_or("", |it| &it.address).parse())
        .map_err(|why| bad_address(format!("spec.bmc.address: {why}")))?;
    let may_boot_agent =
        !draft.is_stable() && !draft.desired.is_external() && !draft.desired.is_terminating();
    let conflicts = validate::conflicts(&draft.seen.raw, spec, Some(&bmc));
    // A deletion needs the present credentials, and none of what conflicts.
    let is_in_the_way = |it: &&Fault| {
        may_boot_agent || it.blocks != Blocks::Agent && !draft.desired.is_terminating()
    };
    if let Some(fault) = conflicts.iter().find(is_in_the_way) {
        return Err(BadInput::new(fault));
    }
    if bmc.boots_from_network() && !draft.seen.settings.has_provisioning_network {
        let why = "this kind of BMC needs the provisioning network, which is off";
        return Err(bad_address(format!("spec.bmc.address: {why}")));
    }
    let is_old_ironic = draft.seen.facts.node.is_some()
        && draft.seen.ironic_version < Microversion::DISABLE_POWER_OFF;
    if spec.disable_power_off && is_old_ironic {
        return Err(BadInput::new("spec.disablePowerOff needs Ironic API 1.95 or newer"));
    }
    // A server that boots no agent is managed without one, and a deployment asks again.
    deployment::match_profile(draft, &bmc)
        .or_else(|bad| if may_boot_agent { Err(bad) } else { Ok(()) })?;

    let inspect_out_of_band =
        spec.inspection_mode == Some(InspectionMode::Fast) && bmc.speaks_redfish();
    let uid = meta::uid(&draft.seen.raw).to_owned();
    let mut wanted = Enrollment::new(node_name(&draft.key()), uid, bmc, login);
    wanted.verify_certificate = !details.is_some_and(|it| it.disable_certificate_verification);
    // The wrong mode is a common cause of a failed inspection, so its correction cannot wait.
    if draft.status.error_type == Some(ErrorType::Inspection) {
        draft.status.provisioning.boot_mode = Some(spec.boot_mode.unwrap_or(BootMode::Uefi));
    }
    wanted.boot_mode = match draft.status.provisioning.boot_mode.or(spec.boot_mode) {
        Some(BootMode::Uefi) | None => ops::BootMode::Uefi,
        Some(BootMode::UefiSecureBoot) => ops::BootMode::UefiSecure,
        Some(BootMode::Legacy) => ops::BootMode::Legacy,
    };
    wanted.architecture = draft.architecture().into();
    wanted.cleaning = draft.cleaning();
    wanted.inspect_out_of_band = inspect_out_of_band;
    wanted.disable_power_off = spec.disable_power_off;
    Ok(wanted)
}

fn media_url(draft: &mut Draft, bmc: &Bmc) -> Flow<Option<String>> {
    let Some(url) = &draft.seen.settings.external_url_v6 else { return Ok(None) };
    let name = bmc.host();
    let is_ipv6 = match (name.parse::<IpAddr>(), draft.memory.get::<LastRead>().is_ipv6) {
        (Ok(address), _) => address.to_canonical().is_ipv6(),
        (_, Some((asked, answer))) if asked == name && draft.stored.error_type.is_none() => answer,
        _ => known(draft.seen.facts.is_ipv6, || Fact::IsIpv6(name.into()))?,
    };
    draft.memory.edit::<LastRead>().is_ipv6 = Some((name.into(), is_ipv6));
    Ok(is_ipv6.then(|| url.clone()))
}
