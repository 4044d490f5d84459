//! The built-in builder of PreprovisioningImages. It builds nothing, and hands out the agent that
//! the settings name for the image's architecture.

use serde::Deserialize;
use serde_json::{Value, json};

use super::status::Status;
use super::{Controller, Flow, Step, View, rest, secrets, soon, write};
use crate::Settings;
use crate::cache::Cache;
use crate::crd::{AgentImageFormat, PreprovisioningImageSpec};
use crate::object::conditions::{no, yes};
use crate::object::meta;
use crate::seam::{Key, Kind, Object, Request};
use crate::shard::Ownership;

pub const CONTROLLER: Controller = Controller {
    name: "preprovisioningimage",
    // With no agent to hand out, the images are left to another builder.
    is_enabled: |settings| settings.build_preprov_image && settings.ramdisk != Default::default(),
    watches: &[Kind::HOST, Kind::AGENT_IMAGE, Kind::SECRET],
    woken_by,
    decide,
};

const FINALIZER: &str = "preprovisioningimage.metal3.io";
const SUCCESS: &str = "ImageSuccess";

fn woken_by(cache: &Cache, settings: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    let key = Key::of(object);
    match kind {
        Kind::AGENT_IMAGE => return vec![key],
        Kind::HOST => return Vec::from_iter(is_off_limits(object, settings).then_some(key)),
        _ => {}
    }
    let images = cache.list(Kind::AGENT_IMAGE, Some(&key.namespace));
    let users = images.filter(|(_, image)| image["spec"]["networkDataName"] == key.name);
    users.map(|(image, _)| image.clone()).collect()
}

fn is_off_limits(host: &Value, settings: &Settings) -> bool {
    meta::annotation(host, meta::PAUSED).is_some()
        || !Ownership::of(host, settings.shard.as_ref()).is_held()
}

fn decide(view: &View, key: &Key) -> Flow {
    let Err(step) = tend(view, key);
    let forbids = |host: Option<&Object>| host.is_some_and(|it| is_off_limits(it, view.settings));
    let is_write = matches!(step, Step::Write(..));
    if is_write && (forbids(view.get(Kind::HOST, key)) || forbids(view.read(Kind::HOST, key)?)) {
        return rest();
    }
    Err(step)
}

fn tend(view: &View, key: &Key) -> Flow {
    let Some(image) = view.get(Kind::AGENT_IMAGE, key) else { return rest() };
    match (meta::is_terminating(image), meta::has_finalizer(image, FINALIZER)) {
        (false, false) => {
            write(Request::Update(Kind::AGENT_IMAGE, meta::with_finalizer(image, FINALIZER)))
        }
        (true, _) if image["metadata"]["finalizers"] == json!([FINALIZER]) => {
            write(Request::Update(Kind::AGENT_IMAGE, meta::without_finalizer(image, FINALIZER)))
        }
        // A host that holds a deleted image still boots it to be cleaned, so its URL must stay.
        (true, _) => rest(),
        (false, true) => hand_out(view, image),
    }
}

fn hand_out(view: &View, image: &Value) -> Flow {
    let fail = |reason, message: &str| {
        Status::of(image, view)
            .with("imageUrl", Value::Null)
            .condition("Ready", no(reason), "")
            .condition("Error", yes(reason), message)
            .store(Kind::AGENT_IMAGE)
    };
    let spec = Option::<PreprovisioningImageSpec>::deserialize(&image["spec"]);
    let spec = spec.ok().flatten().unwrap_or_default();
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
        fail("ConfigurationError", "The operator has no agent in any of spec.acceptFormats")?;
        return rest();
    };

    let name = &spec.network_data_name;
    let mut network_data = json!({});
    if !name.is_empty() {
        let Some(secret) = secrets::owned(view, Kind::AGENT_IMAGE, image, name)? else {
            fail("MissingNetworkData", "spec.networkDataName names no Secret of this namespace")?;
            return soon();
        };
        network_data = json!({"name": name, "version": meta::version(secret)});
    }
    Status::of(image, view)
        .with("architecture", json!(spec.architecture))
        .with("extraKernelParams", Value::Null)
        .with("format", json!(format))
        .with("imageUrl", json!(url))
        .with("kernelUrl", json!(kernel))
        .with("networkData", network_data)
        .condition("Ready", yes(SUCCESS), "The image can be booted")
        .condition("Error", no(SUCCESS), "")
        .store(Kind::AGENT_IMAGE)?;
    rest()
}
