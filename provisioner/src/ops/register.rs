//! Creating a node, keeping its settings in step, and having Ironic verify its BMC.

use pyrite_api_spec::wire::{Node, Properties};
use pyrite_api_spec::{ProvisionState as State, Verb};
use serde_json::{Value, json};

use super::{Activity, Cleaning, Next, Waiting, failed, let_finish, resting, start, when_unlocked};
use crate::patch::{Patch, is_masked};
use crate::{Bmc, Call, Credentials, marks};

/// What a node's settings should be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enrollment {
    pub name: String,
    pub host_uid: String,
    pub bmc: Bmc,
    pub credentials: Credentials,
    /// Tells these credentials from earlier ones, which a restore of Ironic can bring back.
    pub credentials_version: Option<String>,
    pub verify_certificate: bool,
    pub boot_mode: BootMode,
    pub architecture: String,
    pub cleaning: Cleaning,
    pub inspect_out_of_band: bool,
    pub disable_power_off: bool,
    pub ramdisk: Ramdisk,
    /// Added to Ironic's own for the agent.
    pub kernel_parameters: Option<String>,
    /// Where the BMC fetches virtual media from, if not from Ironic's usual address.
    pub media_url: Option<String>,
    pub network_data: Option<Properties>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BootMode {
    Uefi,
    UefiSecure,
    Legacy,
}

/// Where the agent's images are. What is missing is left to Ironic's own settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ramdisk {
    pub kernel_and_initrd: Option<(String, String)>,
    pub iso: Option<String>,
}

/// Ironic never shows a password, so only the caller knows whether it has the present one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    Sent,
    Unsent,
}

impl Enrollment {
    pub fn new(name: String, host_uid: String, bmc: Bmc, credentials: Credentials) -> Self {
        Self {
            name,
            host_uid,
            bmc,
            credentials,
            credentials_version: None,
            verify_certificate: true,
            boot_mode: BootMode::Uefi,
            architecture: std::env::consts::ARCH.into(),
            cleaning: Cleaning::Automated,
            inspect_out_of_band: false,
            disable_power_off: false,
            ramdisk: Ramdisk::default(),
            kernel_parameters: None,
            media_url: None,
            network_data: None,
        }
    }

    fn driver_info(&self) -> Vec<(&'static str, Value)> {
        let iso = self.ramdisk.iso.as_ref().filter(|_| !self.bmc.boots_from_network());
        let pair = self.ramdisk.kernel_and_initrd.as_ref().filter(|_| iso.is_none());
        let (kernel, initrd) = pair.map(|(kernel, initrd)| (kernel, initrd)).unzip();
        let mut info = self.bmc.location(self.verify_certificate);
        if iso.is_some() || kernel.is_some() {
            let images = [json!(iso), json!(kernel), json!(initrd)];
            info.extend(["deploy_iso", "deploy_kernel", "deploy_ramdisk"].into_iter().zip(images));
            let parameters =
                self.kernel_parameters.as_ref().map(|extra| format!("%default% {extra}"));
            info.push(("kernel_append_params", json!(parameters)));
        }
        info.extend(self.media_url.iter().map(|url| ("external_http_url", json!(url))));
        info
    }

    /// Capabilities that others have set are kept.
    fn properties(&self, current: &Properties) -> [(&'static str, Value); 2] {
        let ours = match self.boot_mode {
            BootMode::Uefi => "boot_mode:uefi",
            BootMode::UefiSecure => "boot_mode:uefi,secure_boot:true",
            BootMode::Legacy => "boot_mode:bios",
        };
        let capabilities = current.get("capabilities").and_then(Value::as_str).unwrap_or_default();
        let foreign = capabilities.split(',').filter(|item| {
            !item.is_empty() && !item.starts_with("boot_mode:") && !item.starts_with("secure_boot:")
        });
        let capabilities = foreign.chain([ours]).collect::<Vec<_>>().join(",");
        [("capabilities", capabilities.into()), ("cpu_arch", json!(self.architecture))]
    }

    fn inspect_interface(&self) -> &'static str {
        if self.inspect_out_of_band { "redfish" } else { "agent" }
    }
}

/// Whether the node names an agent to boot.
pub fn has_agent(node: &Node) -> bool {
    ["deploy_iso", "deploy_ramdisk"].iter().any(|key| node.driver_info.contains_key(*key))
}

/// Creates the node with all of its settings, so that no patch need follow.
pub fn enroll(wanted: &Enrollment) -> Call {
    let object = |pairs: Vec<(&str, Value)>| -> Properties {
        let set = pairs.into_iter().filter(|(_, value)| !value.is_null());
        set.map(|(key, value)| (key.to_owned(), value)).collect()
    };
    let mut driver_info = wanted.driver_info();
    driver_info.extend(wanted.bmc.login(&wanted.credentials));
    let extra = vec![
        (marks::HOST, json!(wanted.host_uid)),
        (marks::LOGIN, json!(wanted.credentials_version)),
    ];
    let mut fields = vec![
        ("name", json!(wanted.name)),
        ("driver", json!(wanted.bmc.driver())),
        ("driver_info", object(driver_info).into()),
        ("properties", object(wanted.properties(&Properties::new()).into()).into()),
        ("extra", object(extra).into()),
        ("boot_interface", json!(wanted.bmc.boot_interface())),
        ("inspect_interface", json!(wanted.inspect_interface())),
        ("automated_clean", json!(wanted.cleaning == Cleaning::Automated)),
        // Left out when false, because an Ironic before 1.95 refuses the field.
        ("disable_power_off", json!(wanted.disable_power_off.then_some(true))),
        ("network_data", json!(wanted.network_data)),
    ];
    fields.extend(wanted.bmc.interfaces().iter().map(|(field, value)| (*field, json!(value))));
    Call::Enroll(object(fields).into())
}

/// Brings the node's settings in step. A node that Ironic is working on cannot be patched.
pub fn configure(node: &Node, wanted: &Enrollment, login: Login) -> Next {
    let state = match resting(node) {
        Ok(state) => state,
        Err(waiting) => return let_finish(node, waiting),
    };
    if node.driver != wanted.bmc.driver() {
        // A node that never reached its BMC holds nothing worth keeping.
        if state == State::Enroll && node.instance_uuid.is_none() {
            return when_unlocked(node, Call::Delete(node.status.uuid));
        }
        let reason = format!(
            "the node has driver {}, but the BMC address needs {}; detach the host to change it",
            node.driver,
            wanted.bmc.driver()
        );
        return Next::Failed { reason, retry: None };
    }

    let interfaces = [
        ("boot_interface", node.status.boot_interface.as_deref(), wanted.bmc.boot_interface()),
        ("inspect_interface", node.inspect_interface.as_deref(), wanted.inspect_interface()),
    ];
    // The retry of an inspection goes through no state in which Ironic changes an interface.
    if state == State::InspectFailed && interfaces.iter().any(|(_, is, wanted)| *is != Some(wanted))
    {
        return start(node, Verb::Manage);
    }

    let mut patch = Patch::default();
    patch.text("name", node.status.name.as_deref(), &wanted.name);
    sync_driver_info(&mut patch, node, wanted.driver_info());
    let versions = node.extra.get(marks::LOGIN).zip(wanted.credentials_version.as_ref());
    if login == Login::Unsent || versions.is_some_and(|(has, wanted)| has != wanted) {
        patch.keys("driver_info", &Properties::new(), wanted.bmc.login(&wanted.credentials));
        patch.keys("extra", &node.extra, [(marks::LOGIN, json!(wanted.credentials_version))]);
    }
    patch.keys("properties", &node.properties, wanted.properties(&node.properties));
    patch.field("automated_clean", node.automated_clean, wanted.cleaning == Cleaning::Automated);
    patch.field(
        "disable_power_off",
        node.disable_power_off.unwrap_or(false),
        wanted.disable_power_off,
    );
    if let Some(network_data) = &wanted.network_data {
        patch.field("network_data", node.network_data.clone(), network_data.clone());
    }
    // Ironic changes interfaces only on a node that runs nothing.
    if matches!(state, State::Enroll | State::Manageable | State::Available) {
        for (field, current, wanted) in interfaces {
            patch.text(field, current, wanted);
        }
    }
    patch.into_call(node).map_or(Next::Done, |call| when_unlocked(node, call))
}

/// A value such as a URL with a token cannot be read back, so a digest says what was sent.
fn sync_driver_info(patch: &mut Patch, node: &Node, wanted: Vec<(&str, Value)>) {
    let shown = &node.driver_info;
    let masked = wanted.iter().filter(|(key, _)| shown.get(*key).is_some_and(is_masked));
    let masked: Vec<_> = masked.collect();
    let digest = (!masked.is_empty()).then(|| json!(marks::digest(&json!(masked).to_string())));
    if digest.as_ref() == node.extra.get(marks::MASKED) {
        return patch.keys("driver_info", shown, wanted);
    }
    patch.keys_anew("driver_info", shown, wanted);
    patch.keys("extra", &node.extra, [(marks::MASKED, digest.unwrap_or_default())]);
}

/// Has Ironic log in to the BMC of a new node.
pub fn verify(node: &Node) -> Next {
    match node.status.provision_state {
        Some(State::Enroll) if node.status.last_error.is_some() => {
            failed(node, "Access to the BMC", start(node, Verb::Manage))
        }
        Some(State::Enroll) => start(node, Verb::Manage),
        Some(State::Verifying) => Next::Wait(Waiting::Activity(Activity::Verification)),
        Some(_) => Next::Done,
        None => Next::Wait(Waiting::UnknownState),
    }
}
