//! Making sure that Ironic has a verified node for the host, with the right settings.
//!
//! Every state that needs a node starts here, so a node that Ironic lost comes back by itself.

use std::net::IpAddr;

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{Microversion, ProvisionState};
use pyrite_provisioner::ops::{self, Cleaning, Enrollment, Login};
use pyrite_provisioner::{Bmc, Call, Credentials, Next, Waiting};
use secrecy::ExposeSecret;
use uuid::Uuid;

use crate::crd::{
    BootMode, CleaningMode, CredentialsStatus, ErrorType, HostState, InspectionMode,
    SecretReference,
};
use crate::host::Fact;
use crate::host::draft::{Draft, Flow, Halt, known};
use crate::host::inputs::image;
use crate::host::inputs::secrets::{BadInput, Checked, Hold, checked, text};
use crate::host::resources::Freshness;
use crate::object::{Event, meta};
use crate::seam::{Key, Wake};
use crate::validate::{self, is_mac};

const ERROR: ErrorType = ErrorType::Registration;

pub fn node_name(host: &Key) -> String {
    format!("{}~{}", host.namespace, host.name)
}

/// The host that a node of this name belongs to.
pub fn host_of_node(name: &str) -> Option<Key> {
    name.split_once('~').map(|(namespace, name)| Key::new(namespace, name))
}

/// Whether `id` is the node's, as a host's status spells it.
pub fn has_id(node: &Node, id: &str) -> bool {
    *node.status.uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()) == *id
}

fn label(node: &Node) -> String {
    node.status.name.clone().unwrap_or_else(|| node.status.uuid.to_string())
}

impl<'a> Draft<'a> {
    pub fn finish_registration(&mut self) -> Flow {
        let node = self.registered_node()?;
        if self.spec.externally_provisioned {
            self.mirror_firmware(node, Freshness::Cached)?;
            return self.enter(HostState::ExternallyProvisioned);
        }
        if self.inspection_is_disabled() {
            return self.skip_inspection();
        }
        self.take_slot(node)?;
        self.enter(HostState::Inspecting)
    }

    pub fn registered_node(&mut self) -> Flow<&'a Node> {
        let (mut wanted, credentials) = match self.enrollment()? {
            Ok(found) => found,
            Err(_) if self.is_terminating() => return self.node_without_enrollment(),
            Err(event) => return self.reject_with(ERROR, event, Wake::Soon),
        };
        self.refuse_a_second_host_for_one_server()?;
        let agent = self.choose_agent(&mut wanted)?;
        wanted.media_url = self.media_url(&wanted.bmc)?;
        let node = self.node()?;
        self.reckon_with_late_adoption(node);
        let Some(node) = node else { return self.enroll(&wanted, credentials) };
        let uuid = node.status.uuid;
        if !has_id(node, &self.status.provisioning.id) {
            let was_changing = self.state() == HostState::Preparing || self.is_in_servicing();
            let lost_changes = was_changing && !self.status.provisioning.id.is_empty();
            if lost_changes {
                self.forget_changes()?;
                self.servicing = self.is_running();
            }
            self.status.provisioning.id = uuid.to_string();
            self.status.tried_credentials = CredentialsStatus::default();
            if lost_changes {
                // Stored at once, or the new node's changes would be forgotten too.
                self.note("Waiting for Ironic to take on the new node.".into());
                return Err(Halt::Store);
            }
        }

        let unverified = node.status.provision_state == Some(ProvisionState::Enroll);
        let sent_earlier =
            self.status.tried_credentials == credentials && !(unverified && self.may_retry(ERROR));
        let sent_lately = matches!(&self.memory.login_sent, Some((to, sent)) if *to == uuid && *sent == credentials);
        let login = if sent_earlier || sent_lately { Login::Sent } else { Login::Unsent };
        match ops::configure(node, &wanted, login) {
            // Work in progress is followed by its own state; the settings can wait for its end.
            Next::Wait(Waiting::Activity(_)) => {}
            Next::Call(call @ Call::Patch(..)) => {
                self.hold_back(ERROR)?;
                self.memory.login_sent = Some((uuid, credentials));
                return self.call(call, ERROR);
            }
            next => {
                self.follow(next, ERROR)?;
                self.add_ports(node)?;
            }
        }
        if login == Login::Sent && self.status.tried_credentials != credentials {
            self.status.tried_credentials = credentials.clone();
        }
        self.follow(ops::verify(node), ERROR)?;

        if login == Login::Sent && self.status.good_credentials != credentials {
            self.status.good_credentials = credentials;
            self.events.push(Event::new("BMCAccessValidated", "Ironic has the BMC's credentials"));
        }
        self.judge_agent(node, agent)?;
        if self.status.error_type == Some(ERROR) {
            self.clear_error();
        }
        Ok(node)
    }

    pub fn cleaning(&self) -> Cleaning {
        match self.spec.automated_cleaning_mode {
            Some(CleaningMode::Disabled) => Cleaning::Disabled,
            Some(CleaningMode::Metadata) | None => Cleaning::Automated,
        }
    }

    /// A deleted host can go on with the node that Ironic has, but cannot get a new one.
    fn node_without_enrollment(&mut self) -> Flow<&'a Node> {
        match self.node()? {
            Some(node) if ops::verify(node) == Next::Done => Ok(node),
            _ => self.give_up(HostState::Deleting, "Ironic cannot reach the server's BMC"),
        }
    }

    /// The node's settings, and the Secret that they hold. An error is the event that reports it.
    fn enrollment(&mut self) -> Flow<Result<(Enrollment, CredentialsStatus), Event>> {
        let no_login = |BadInput(message)| Event::new(Event::BAD_CREDENTIALS, message);
        let invalid = |BadInput(message)| Event::of_error(ERROR, &message);
        let (login, credentials) = checked!(self.credentials()?.map_err(no_login));
        let mut wanted = checked!(self.settings(login).map_err(invalid));
        wanted.network_data = match self.preprovisioning_network_data()? {
            Err(_) if self.is_terminating() => None,
            verdict => checked!(verdict.map_err(invalid)),
        };
        // An image builder puts it into the image.
        wanted.network_data.take_if(|_| self.seen.settings.build_preprov_image);
        Ok(Ok((wanted, credentials)))
    }

    fn credentials(&mut self) -> Checked<(Credentials, CredentialsStatus)> {
        const FIELD: &str = "spec.bmc.credentialsName";
        let name = self.spec.bmc.as_ref().map_or("", |bmc| &bmc.credentials_name);
        let secret = checked!(self.secret(FIELD, name, Hold::Own)?);
        let part = |key| match text(secret, FIELD, &[key])?.as_deref().map(str::trim) {
            None | Some("") => Err(BadInput(format!("{FIELD}: the Secret {name} has no {key}"))),
            Some(part) => Ok(part.to_owned()),
        };
        let login = Credentials {
            username: checked!(part("username")),
            password: checked!(part("password")).into(),
        };
        self.password = Some(login.password.expose_secret().to_owned());
        let credentials = CredentialsStatus {
            credentials: Some(SecretReference {
                name: name.into(),
                namespace: self.key().namespace,
            }),
            credentials_version: meta::version(secret).into(),
        };
        if self.memory.credentials != credentials {
            self.memory.credentials = credentials.clone();
            self.memory.backing_off = false;
        }
        Ok(Ok((login, credentials)))
    }

    fn settings(&mut self, login: Credentials) -> Result<Enrollment, BadInput> {
        let details = self.spec.bmc.as_ref();
        let address = details.map_or("", |it| &it.address);
        let bmc: Bmc =
            address.parse().map_err(|why| BadInput(format!("spec.bmc.address: {why}")))?;
        if let Some(fault) = validate::conflicts(&self.seen.raw, self.spec, Some(&bmc)).first() {
            return Err(BadInput(fault.to_string()));
        }
        if let Some(why) = self.beyond_this_site(&bmc) {
            return Err(BadInput(why.into()));
        }
        self.match_profile(&bmc)?;
        let uid = meta::uid(&self.seen.raw).to_owned();
        let mut wanted = Enrollment::new(node_name(&self.key()), uid, bmc, login);
        wanted.verify_certificate = !details.is_some_and(|it| it.disable_certificate_verification);
        wanted.boot_mode = match self.status.provisioning.boot_mode.or(self.spec.boot_mode) {
            Some(BootMode::Uefi) | None => ops::BootMode::Uefi,
            Some(BootMode::UefiSecureBoot) => ops::BootMode::UefiSecure,
            Some(BootMode::Legacy) => ops::BootMode::Legacy,
        };
        let inspected = self.status.hardware.as_ref().map(|hardware| &hardware.cpu.arch);
        if let Some(known) = [Some(&self.spec.architecture), inspected]
            .into_iter()
            .flatten()
            .find(|it| !it.is_empty())
        {
            wanted.architecture.clone_from(known);
        }
        wanted.cleaning = self.cleaning();
        wanted.inspect_out_of_band = self.spec.inspection_mode == Some(InspectionMode::Fast);
        wanted.disable_power_off = self.spec.disable_power_off;
        Ok(wanted)
    }

    fn media_url(&mut self, bmc: &Bmc) -> Flow<Option<String>> {
        let Some(url) = &self.seen.settings.external_url_v6 else { return Ok(None) };
        let name = bmc.host();
        let is_ipv6 = match (name.parse::<IpAddr>(), &self.memory.is_ipv6) {
            (Ok(address), _) => address.to_canonical().is_ipv6(),
            (_, Some((asked, answer))) if asked == name && self.stored.error_type.is_none() => {
                *answer
            }
            _ => known(self.seen.facts.is_ipv6, || Fact::IsIpv6(name.into()))?,
        };
        self.memory.is_ipv6 = Some((name.into(), is_ipv6));
        Ok(is_ipv6.then(|| url.clone()))
    }

    /// What a valid host can ask for that this Ironic, or its network, cannot give.
    fn beyond_this_site(&self, bmc: &Bmc) -> Option<&'static str> {
        let old_ironic = self.seen.facts.node.is_some()
            && self.seen.ironic_version < Microversion::DISABLE_POWER_OFF;
        [
            (
                self.spec.disable_power_off && old_ironic,
                "spec.disablePowerOff needs Ironic API 1.95 or newer",
            ),
            (
                bmc.boots_from_network() && !self.seen.settings.has_provisioning_network,
                "spec.bmc.address: this kind of BMC needs the provisioning network, which is off",
            ),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    }

    /// The profile is chosen once. It gives the root disk of a host that has no hints.
    fn match_profile(&mut self, bmc: &Bmc) -> Result<(), BadInput> {
        let fallback = if bmc.is_libvirt() { "libvirt" } else { "unknown" };
        let chosen = [&self.status.hardware_profile, &self.spec.hardware_profile];
        let profile =
            chosen.into_iter().find(|name| !name.is_empty()).map_or(fallback, |it| it).to_owned();
        let default_hints = image::profile_hints(&profile)?;
        self.status.provisioning.root_device_hints = self
            .spec
            .root_device_hints
            .clone()
            .or(Some(default_hints))
            .filter(|_| !self.has_root_volume());
        if self.status.hardware_profile != profile {
            self.events
                .push(Event::new("ProfileSet", format!("The hardware profile is {profile}")));
            self.status.hardware_profile = profile;
        }
        Ok(())
    }

    /// Takes over a node that was made for this server by other means, or creates one.
    fn enroll<T>(&mut self, wanted: &Enrollment, credentials: CredentialsStatus) -> Flow<T> {
        let namesake = known(self.seen.facts.namesake.as_ref(), || Fact::Namesake)?.as_ref();
        let mac = self.spec.boot_mac_address.to_ascii_lowercase();
        let existing = match namesake {
            None if !mac.is_empty() => match self.mac_owner(&mac)? {
                Some(owner) if owner.status.name.is_some() => {
                    return self.reject_mac(&mac, &label(owner));
                }
                unnamed => unnamed,
            },
            namesake => namesake,
        };
        let Some(existing) = existing else {
            // The node's UUID is not known yet; the reconcile fills it in when Ironic answers.
            self.memory.login_sent = Some((Uuid::nil(), credentials));
            return self.call(ops::enroll(wanted), ERROR);
        };
        match ops::configure(existing, wanted, Login::Unsent) {
            Next::Call(rename @ Call::Patch(..)) => self.call(rename, ERROR),
            Next::Wait(_) => Err(Halt::Rest(Wake::Soon)),
            _ => {
                let uuid = existing.status.uuid;
                self.fail(ERROR, &format!("node {uuid} matches this host, but has another driver"))
            }
        }
    }

    /// The agent finds its node by MAC, so a node made anew needs the ports of the old one.
    fn add_ports(&mut self, node: &Node) -> Flow<()> {
        let (uuid, boot_mac) = (node.status.uuid, self.spec.boot_mac_address.to_ascii_lowercase());
        if matches!(&self.memory.ports_checked, Some((of, mac)) if *of == uuid && *mac == boot_mac)
        {
            return Ok(());
        }
        let nics = self.status.hardware.iter().flat_map(|hardware| &hardware.nics);
        let inspected = nics.map(|nic| (nic.mac.to_ascii_lowercase(), nic.pxe));
        let wanted: Vec<_> = [(boot_mac.clone(), true)].into_iter().chain(inspected).collect();
        for (mac, pxe) in wanted.into_iter().filter(|(mac, _)| is_mac(mac)) {
            let ports = known(self.seen.facts.ports.as_ref(), || Fact::Ports(uuid))?;
            if ports.iter().any(|port| port.address == mac) {
                continue;
            }
            match self.mac_owner(&mac)? {
                None if node.status.reservation.is_some() => {
                    return self.follow(Next::Wait(Waiting::Lock), ERROR);
                }
                None => return self.call(Call::AddPort { node: uuid, mac, pxe }, ERROR),
                Some(owner)
                    if mac == boot_mac && owner.status.uuid != uuid && !self.is_terminating() =>
                {
                    return self.reject_mac(&mac, &label(owner));
                }
                // Some servers all report the same address for the NIC that leads to their BMC.
                Some(_) => {}
            }
        }
        self.memory.ports_checked = Some((uuid, boot_mac));
        Ok(())
    }

    fn mac_owner(&self, mac: &str) -> Flow<Option<&'a Node>> {
        Ok(known(self.seen.facts.mac_owners.get(mac), || Fact::MacOwner(mac.into()))?.as_ref())
    }

    /// Ironic's ports do not show a server whose host is detached, or whose node was lost.
    fn refuse_a_second_host_for_one_server(&mut self) -> Flow<()> {
        if self.state() != HostState::Registering || self.spec.externally_provisioned {
            return Ok(());
        }
        match known(self.seen.facts.rival.as_ref(), || Fact::Rival)? {
            Some(rival) => {
                self.reject_mac(&self.spec.boot_mac_address.to_ascii_lowercase(), &node_name(rival))
            }
            None => Ok(()),
        }
    }

    fn reject_mac<T>(&mut self, mac: &str, owner: &str) -> Flow<T> {
        let message = format!("spec.bootMACAddress: {mac} already belongs to the node {owner}");
        if self.is_terminating() {
            return self.give_up(HostState::Deleting, &message);
        }
        self.reject_with(ERROR, Event::of_error(ERROR, &message), Wake::Soon)
    }
}
