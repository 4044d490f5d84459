//! The custom resources. Users get the CRDs themselves, and the Rust types are free to change.

pub(crate) use pyrite_crd::*;
pub use pyrite_crd::{HostState, definitions, definitions_yaml};
