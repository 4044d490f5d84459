//! What a server is to run, and how a node is told.

use pyrite_api_spec::Verb;
use pyrite_api_spec::wire::{Node, Properties, ProvisionRequest};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use crate::patch::Patch;
use crate::{Call, marks};

/// Where Ironic's own image write would run.
const CUSTOM_STEP_PRIORITY: u8 = 80;
const RAMDISK: &str = "ramdisk";
const CUSTOM_AGENT: &str = "custom-agent";

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deployment {
    pub instance_uuid: String,
    /// Tells this deployment from every other. The node bears it until it is undeployed.
    pub mark: String,
    /// Only a custom deployment may go without.
    pub image: Option<ImageSource>,
    /// A deploy step of the agent, to run in place of the image write.
    pub custom_step: Option<String>,
    /// `user:password` for the registry of an OCI image.
    pub pull_secret: Option<SecretString>,
    /// Ironic's root device hints.
    pub root_device: Properties,
    pub secure_boot: bool,
    pub persistent_boot: PersistentBoot,
}

/// Whether Ironic sets the boot device for good, or for one boot. The names are Ironic's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum PersistentBoot {
    #[default]
    Default,
    Always,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImageSource {
    Disk { url: String, format: Option<String>, checksum: Checksum },
    LiveIso { url: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Checksum {
    /// An OCI image brings its own digest.
    None,
    /// A value or a URL, whose algorithm Ironic works out.
    Detect(String),
    Known {
        algorithm: String,
        value: String,
    },
}

impl Deployment {
    /// The patch that readies an available node for this, if it is not ready yet.
    pub(crate) fn patch(&self, node: &Node) -> Option<Call> {
        let mut patch = Patch::default();
        if node.instance_uuid.as_ref().is_some_and(|other| *other != self.instance_uuid) {
            // Ironic will not replace one instance by another in a single request.
            return forget_instance(node);
        }
        patch.field("instance_uuid", node.instance_uuid.clone(), self.instance_uuid.clone());
        if marks::deployment(node) == Some(&self.mark) {
            patch.keys("instance_info", &node.instance_info, self.instance_info());
        } else {
            let mark = [(marks::DEPLOYMENT, json!(self.mark))];
            let info = self.instance_info().into_iter().chain(mark);
            patch.keys_anew("instance_info", &node.instance_info, info);
        }
        let current = node.deploy_interface.as_deref();
        match self.deploy_interface() {
            Some(wanted) => patch.field("deploy_interface", current, wanted),
            // Removing it brings back Ironic's default, whichever that is.
            None if matches!(current, Some(RAMDISK | CUSTOM_AGENT)) => {
                patch.field("deploy_interface", current, Value::Null);
            }
            None => {}
        }
        patch.keys(
            "driver_info",
            &node.driver_info,
            [("force_persistent_boot_device", json!(self.persistent_boot.to_string()))],
        );
        patch.into_call(node)
    }

    /// Whether this is what an active node was deployed with. Another operator's work has no mark.
    pub(crate) fn is_on(&self, node: &Node) -> bool {
        marks::deployment(node).map_or(node.instance_uuid.is_some(), |mark| mark == self.mark)
    }

    pub(crate) fn request(&self) -> ProvisionRequest {
        let mut request = ProvisionRequest::from(Verb::Active);
        request.deploy_steps.extend(self.custom_step.iter().map(|step| {
            json!({"interface": "deploy", "step": step, "args": {}, "priority": CUSTOM_STEP_PRIORITY})
        }));
        request
    }

    /// A live ISO has no disk to put one on.
    pub fn takes_config_drive(&self) -> bool {
        self.deploy_interface() != Some(RAMDISK)
    }

    fn deploy_interface(&self) -> Option<&'static str> {
        match (&self.custom_step, &self.image) {
            (Some(_), _) => Some(CUSTOM_AGENT),
            (None, Some(ImageSource::LiveIso { .. })) => Some(RAMDISK),
            (None, _) => None,
        }
    }

    fn instance_info(&self) -> [(&'static str, Value); 9] {
        let (mut iso, mut source, mut disk_format) = (None, None, None);
        let (mut detected, mut hash) = (None, None);
        match &self.image {
            Some(ImageSource::LiveIso { url }) => iso = Some(url),
            Some(ImageSource::Disk { url, format, checksum }) => {
                (source, disk_format) = (Some(url), format.as_ref());
                match checksum {
                    Checksum::None => {}
                    // Where a custom step has always found it.
                    Checksum::Detect(value) if self.custom_step.is_some() => {
                        hash = Some(("", value))
                    }
                    Checksum::Detect(value) => detected = Some(value),
                    Checksum::Known { algorithm, value } => {
                        hash = Some((algorithm.as_str(), value))
                    }
                }
            }
            None => {}
        }
        let (algorithm, value) = hash.unzip();
        let capabilities =
            if self.secure_boot { json!({"secure_boot": "true"}) } else { json!({}) };
        [
            ("capabilities", capabilities),
            ("root_device", json!(self.root_device)),
            ("boot_iso", json!(iso)),
            ("image_source", json!(source)),
            ("image_disk_format", json!(disk_format)),
            ("image_checksum", json!(detected)),
            ("image_os_hash_algo", json!(algorithm)),
            ("image_os_hash_value", json!(value)),
            (
                "image_pull_secret",
                json!(self.pull_secret.as_ref().map(ExposeSecret::expose_secret)),
            ),
        ]
    }
}

/// The patch that keeps an adoption from ejecting the live ISO that the server runs. With any other
/// deploy interface, Ironic empties the drive and has the server boot from its disk.
pub(crate) fn declare_live_iso(patch: &mut Patch, node: &Node, url: &str) {
    patch.text("deploy_interface", node.deploy_interface.as_deref(), RAMDISK);
    let image = [("boot_iso", json!(url)), ("image_source", Value::Null)];
    patch.keys("instance_info", &node.instance_info, image);
}

/// An undeployment leaves the interface of a live ISO, with which Ironic adopts nothing else.
pub(crate) fn forget_live_iso(patch: &mut Patch, node: &Node) {
    if node.deploy_interface.as_deref() == Some(RAMDISK)
        && !node.instance_info.contains_key("boot_iso")
    {
        patch.field("deploy_interface", RAMDISK, Value::Null);
    }
}

/// Undoes [`Deployment::patch`] on a node that was never deployed. Ironic then refuses a request
/// to deploy that is still on its way.
pub(crate) fn forget_instance(node: &Node) -> Option<Call> {
    node.instance_uuid.as_ref()?;
    let mut patch = Patch::default();
    patch.field("instance_uuid", node.instance_uuid.clone(), Value::Null);
    patch.field("instance_info", node.instance_info.clone(), json!({}));
    patch.into_call(node)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image_keys(image: ImageSource) -> Vec<&'static str> {
        let deployment = Deployment { image: Some(image), ..Deployment::default() };
        let set = deployment.instance_info().into_iter().filter(|(_, value)| value.is_string());
        set.map(|(key, _)| key).collect()
    }

    #[test]
    fn each_checksum_form_sets_only_its_own_keys() {
        let disk = |checksum| ImageSource::Disk { url: "u".into(), format: None, checksum };
        assert_eq!(image_keys(disk(Checksum::None)), ["image_source"]);
        assert_eq!(
            image_keys(disk(Checksum::Detect("c".into()))),
            ["image_source", "image_checksum"]
        );
        assert_eq!(
            image_keys(disk(Checksum::Known { algorithm: "sha256".into(), value: "c".into() })),
            ["image_source", "image_os_hash_algo", "image_os_hash_value"]
        );
        assert_eq!(image_keys(ImageSource::LiveIso { url: "u".into() }), ["boot_iso"]);
    }
}
