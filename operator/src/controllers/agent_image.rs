//! The built-in builder of PreprovisioningImages. It builds nothing, and hands out the agent that
//! the settings name for the image's architecture.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::status::{Reported, Status};
use super::{Controller, Flow, Step, View, rest, secrets, soon, write};
use crate::Settings;
use crate::cache::Cache;
use crate::crd::ConditionType::{Error, Ready};
use crate::crd::{
    AgentImageFormat, AgentImageReason as Reason, PreprovisioningImage, PreprovisioningImageSpec,
    PreprovisioningImageStatus, SecretStatus,
};
use crate::object::stored::{Stored, Typed};
use crate::object::{links, meta};
use crate::seam::{Key, Kind, Object, Request};
use crate::shard::Ownership;

pub const CONTROLLER: Controller = Controller {
    name: "preprovisioningimage",
    // With no agent to hand out, the images are left to another builder.
    kind: Kind::AGENT_IMAGE,
    is_enabled: |settings| settings.build_preprov_image && settings.ramdisk != Default::default(),
    watches: &[Kind::HOST, Kind::AGENT_IMAGE, Kind::SECRET],
    woken_by,
    decide,
};

const FINALIZER: &str = "preprovisioningimage.metal3.io";

/// An image's status. Once it is built it has `networkData` even if that is empty, as under BMO.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Built {
    #[serde(skip_serializing_if = "Option::is_none")]
    network_data: Option<SecretStatus>,
    #[serde(flatten)]
    image: PreprovisioningImageStatus,
}

impl Typed for PreprovisioningImage {
    const KIND: Kind = Kind::AGENT_IMAGE;
    type Spec = PreprovisioningImageSpec;
    type Status = Built;
}

impl Reported for PreprovisioningImage {
    type Reason = Reason;

    fn conditions(status: &Built) -> &[Condition] {
        &status.image.conditions
    }

    fn conditions_mut(status: &mut Built) -> &mut Vec<Condition> {
        &mut status.image.conditions
    }
}

fn woken_by(cache: &Cache, settings: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    let key = Key::of(object);
    match kind {
        Kind::AGENT_IMAGE => return vec![key],
        Kind::HOST => return Vec::from_iter(is_off_limits(object, settings).then_some(key)),
        _ => {}
    }
    let images = cache.list(Kind::AGENT_IMAGE, Some(&key.namespace));
    let users = images.filter(|(_, image)| links::network_data_of(image) == Some(&key.name));
    users.map(|(image, _)| image.clone()).collect()
}

fn is_off_limits(host: &Value, settings: &Settings) -> bool {
    meta::annotation(host, meta::PAUSED).is_some()
        || !Ownership::of(host, settings.shard.as_ref()).is_held()
}

fn decide(view: &View, key: &Key) -> Flow {
    let Err(step) = sync_image(view, key);
    let forbids = |host: Option<&Object>| host.is_some_and(|it| is_off_limits(it, view.settings));
    let is_write = matches!(step, Step::Write(..));
    if is_write && (forbids(view.get(Kind::HOST, key)) || forbids(view.read(Kind::HOST, key)?)) {
        return rest();
    }
    Err(step)
}

fn sync_image(view: &View, key: &Key) -> Flow {
    let Some(image) = view.get(Kind::AGENT_IMAGE, key) else { return rest() };
    match (meta::is_terminating(image), meta::has_finalizer(image, FINALIZER)) {
        (false, false) => {
            write(Request::Update(Kind::AGENT_IMAGE, meta::with_finalizer(image, FINALIZER)))
        }
        (false, true) => hand_out(view, &Stored::of(image)),
        (true, true) => {
            // A host that holds a deleted image still boots it to be cleaned, so its URL must stay.
            let released = meta::without_finalizer(image, FINALIZER);
            if meta::is_released(&released) {
                write(Request::Update(Kind::AGENT_IMAGE, released))
            } else {
                rest()
            }
        }
        (true, false) => rest(),
    }
}

fn hand_out(view: &View, image: &Stored<PreprovisioningImage>) -> Flow {
    let fail = |reason, message: &str| {
        Status::of(image, view)
            .edit(|status| status.image.image_url.clear())
            .condition(Ready, false, reason, "")
            .condition(Error, true, reason, message)
            .store()
    };
    let spec = image.spec();
    let settings = view.settings;
    let agent = settings.agent_images.get(&spec.architecture.to_ascii_lowercase());
    let agent = agent.unwrap_or(&settings.ramdisk);
    let offer = spec.accept_formats.iter().find_map(|format| match format {
        AgentImageFormat::Iso => agent.iso.as_ref().map(|iso| (format, None, iso)),
        AgentImageFormat::Initrd => {
            agent.kernel_and_initrd.as_ref().map(|(kernel, initrd)| (format, Some(kernel), initrd))
        }
    });
    let Some((format, kernel, url)) = offer else {
        fail(Reason::ConfigurationError, "The operator has no agent in any of spec.acceptFormats")?;
        return rest();
    };

    let name = &spec.network_data_name;
    let mut network_data = SecretStatus::default();
    if !name.is_empty() {
        let Some(secret) = secrets::owned(view, image, name)? else {
            fail(
                Reason::MissingNetworkData,
                "spec.networkDataName names no Secret of this namespace",
            )?;
            return soon();
        };
        network_data = SecretStatus { name: name.clone(), version: meta::version(secret).into() };
    }
    Status::of(image, view)
        .edit(|status| {
            status.network_data = Some(network_data);
            status.image.architecture.clone_from(&spec.architecture);
            status.image.extra_kernel_params.clear();
            status.image.format = Some(*format);
            status.image.image_url.clone_from(url);
            status.image.kernel_url = kernel.cloned().unwrap_or_default();
        })
        .condition(Ready, true, Reason::ImageSuccess, "The image can be booted")
        .condition(Error, false, Reason::ImageSuccess, "")
        .store()?;
    rest()
}
