//! The template of a set or a deployment.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

/// It stays raw, so that sets and Machines get all of it, as it was written.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub struct Template<'a>(&'a Value);

impl<'a> Template<'a> {
    pub fn of(pool: &'a Value) -> Self {
        Self(&pool["spec"]["template"])
    }

    pub fn metadata(self) -> ObjectMeta {
        ObjectMeta::deserialize(&self.0["metadata"]).unwrap_or_default()
    }

    pub fn spec(self) -> &'a Value {
        &self.0["spec"]
    }
}
