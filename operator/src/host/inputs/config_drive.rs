//! The data that a server finds on its config drive.

use pyrite_api_spec::wire::Properties;
use serde_json::json;

use crate::crd::SecretReference;
use crate::host::draft::Draft;
use crate::host::inputs::secrets::{BadInput, Checked, Hold, checked, mapping, text};
use crate::object::meta;

impl Draft<'_> {
    pub fn config_drive(&mut self) -> Checked<Properties> {
        let key = self.key();
        let mut drive = Properties::new();
        if let Some(user_data) = checked!(self.required_data("userData", &self.spec.user_data)?)
            && !user_data.is_empty()
        {
            drive.insert("user_data".into(), user_data.into());
        }

        let network_data = match &self.spec.network_data {
            Some(reference) => {
                let found = checked!(self.data("networkData", reference)?);
                checked!(found.map(|text| mapping("spec.networkData", &text)).transpose())
            }
            None => checked!(self.preprovisioning_network_data()?),
        };
        if let Some(network_data) = network_data.filter(|data| !data.is_empty()) {
            drive.insert("network_data".into(), network_data.into());
        }

        let names = ["metal3-name", "name", "local-hostname", "local_hostname"];
        let mut meta_data: Properties =
            names.into_iter().map(|field| (field.to_owned(), json!(key.name))).collect();
        meta_data.insert("uuid".into(), meta::uid(&self.seen.raw).into());
        meta_data.insert("metal3-namespace".into(), key.namespace.into());
        if let Some(text) = checked!(self.required_data("metaData", &self.spec.meta_data)?) {
            meta_data.extend(checked!(mapping("spec.metaData", &text)));
        }
        drive.insert("meta_data".into(), meta_data.into());
        Ok(Ok(drive))
    }

    /// The network settings of the agent, which cleaning needs as well.
    pub fn preprovisioning_network_data(&mut self) -> Checked<Option<Properties>> {
        const FIELD: &str = "spec.preprovisioningNetworkDataName";
        let name = &self.spec.preprovisioning_network_data_name;
        if name.is_empty() {
            return Ok(Ok(None));
        }
        let secret = checked!(self.secret(FIELD, name, Hold::Keep)?);
        let found = checked!(text(secret, FIELD, &["networkData", "value"]));
        Ok(found.map(|text| mapping(FIELD, &text)).transpose())
    }

    fn required_data(
        &mut self,
        key: &str,
        reference: &Option<SecretReference>,
    ) -> Checked<Option<String>> {
        let Some(reference) = reference else { return Ok(Ok(None)) };
        let name = &reference.name;
        let missing =
            || BadInput(format!("spec.{key}: the Secret {name} has no key {key} or value"));
        Ok(checked!(self.data(key, reference)?).map(Some).ok_or_else(missing))
    }

    fn data(&mut self, key: &str, reference: &SecretReference) -> Checked<Option<String>> {
        let field = format!("spec.{key}");
        if !reference.namespace.is_empty() && reference.namespace != self.key().namespace {
            return Ok(Err(BadInput(format!(
                "{field}: the Secret must be in the host's namespace"
            ))));
        }
        let secret = checked!(self.secret(&field, &reference.name, Hold::Watch)?);
        Ok(text(secret, &field, &[key, "value"]))
    }
}
