//! The data that a server finds on its config drive.

use pyrite_api_spec::Gather;
use pyrite_api_spec::wire::Properties;
use serde_json::json;

use crate::crd::SecretReference;
use crate::host::draft::Draft;
use crate::host::incident::{BadInput, Checked, Input, checked};
use crate::host::inputs::secrets::{self, Hold, mapping, text};
use crate::object::meta;

pub fn build(draft: &mut Draft) -> Checked<Properties> {
    let (key, spec) = (draft.key(), draft.desired.spec);
    let mut drive = Properties::new();
    let user_data =
        checked!(part(draft, "userData", &spec.user_data, |_, text| Ok(text.to_owned()))?);
    if let Some(user_data) = user_data.filter(|data| !data.is_empty()) {
        drive.insert("user_data".into(), user_data.into());
    }

    let network_data = match &spec.network_data {
        Some(_) => checked!(part(draft, NETWORK_DATA, &spec.network_data, mapping)?),
        None => checked!(preprovisioning_network_data(draft)?),
    };
    if let Some(network_data) = network_data.filter(|data| !data.is_empty()) {
        drive.insert("network_data".into(), network_data.into());
    }

    let names = ["metal3-name", "name", "local-hostname", "local_hostname"];
    let mut meta_data: Properties =
        names.into_iter().map(|field| (field.to_owned(), json!(key.name))).gather();
    meta_data.insert("uuid".into(), meta::uid(&draft.seen.raw).into());
    meta_data.insert("metal3-namespace".into(), key.namespace.into());
    meta_data
        .extend(checked!(part(draft, "metaData", &spec.meta_data, mapping)?).unwrap_or_default());
    drive.insert("meta_data".into(), meta_data.into());
    Ok(Ok(drive))
}

/// The network settings of the agent, which cleaning needs as well.
pub fn preprovisioning_network_data(draft: &mut Draft) -> Checked<Option<Properties>> {
    const FIELD: &str = "spec.preprovisioningNetworkDataName";
    let name = &draft.desired.spec.preprovisioning_network_data_name;
    if name.is_empty() {
        return Ok(Ok(None));
    }
    let secret = checked!(secrets::get(draft, FIELD, name, Hold::Keep)?);
    let found = checked!(text(secret, FIELD, &[NETWORK_DATA, "value"]));
    Ok(found.map(|text| mapping(FIELD, &text)).transpose())
}

const NETWORK_DATA: &str = "networkData";

/// What the Secret of this field holds. Only network data may be left out of it.
fn part<T>(
    draft: &mut Draft,
    key: &'static str,
    reference: &Option<SecretReference>,
    parse: fn(&str, &str) -> Result<T, BadInput>,
) -> Checked<Option<T>> {
    let Some(SecretReference { name, namespace }) = reference else { return Ok(Ok(None)) };
    let field = format!("spec.{key}");
    let secret = match namespace.is_empty() || *namespace == draft.key().namespace {
        true => secrets::get(draft, &field, name, Hold::Watch)?,
        false => Err(BadInput::new(format!("{field}: the Secret must be in the host's namespace"))),
    };
    let parsed = secret.and_then(|secret| match text(secret, &field, &[key, "value"])? {
        Some(text) => parse(&field, &text).map(Some),
        None if key == NETWORK_DATA => Ok(None),
        None => Err(BadInput::new(format!("{field}: the Secret {name} has no key {key} or value"))),
    });
    Ok(parsed.map_err(|bad| bad.about(Input::ConfigDrive(key))))
}
