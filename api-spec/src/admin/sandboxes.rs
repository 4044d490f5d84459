//! Independent worlds in one process.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The reply of `/admin/sandboxes`, in order of name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sandboxes {
    pub sandboxes: Vec<Sandbox>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sandbox {
    pub name: String,
    /// Below it are the sandbox's own `/v1` and `/admin`.
    pub url: String,
}
