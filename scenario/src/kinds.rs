//! The kinds of object that a scenario can name.

use std::sync::{LazyLock, OnceLock};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use pyrite_operator::crd;
use pyrite_operator::seam::Kind;
use serde_json::{Value, json};

/// Its objects have keys with an empty namespace.
pub const NAMESPACE: Kind = Kind::NAMESPACE;
pub const CONFIG_MAP: Kind = Kind { name: "ConfigMap", api_version: "v1", plural: "configmaps" };

/// The kinds whose objects belong to the host of the same name.
pub const PER_HOST: [Kind; 6] = [
    Kind::HARDWARE_DATA,
    Kind::FIRMWARE_SETTINGS,
    Kind::FIRMWARE_COMPONENTS,
    Kind::UPDATE_POLICY,
    Kind::DATA_IMAGE,
    Kind::AGENT_IMAGE,
];

pub const POOL_KINDS: [Kind; 3] = [Kind::MACHINE, Kind::MACHINE_SET, Kind::MACHINE_DEPLOYMENT];

static GIVEN: OnceLock<Vec<Crd>> = OnceLock::new();

/// Lets scenarios name the kinds of these CRDs too. It counts only before the first is read.
pub fn know_kinds(given: Vec<Crd>) {
    GIVEN.get_or_init(|| given);
}

/// The custom kinds, each with the version of its CRD that is stored. Of two with one name, the
/// first is meant.
pub static CUSTOM_KINDS: LazyLock<Vec<(Kind, Value)>> = LazyLock::new(|| {
    let ours = crd::definitions();
    let is_new = |crd: &&Crd| ours.iter().all(|it| it.metadata.name != crd.metadata.name);
    let given = GIVEN.get_or_init(Vec::new).iter().filter(|it| it.spec.scope == "Namespaced");
    let described = given.filter(is_new).chain(&ours).filter_map(|Crd { spec, .. }| {
        let version = spec.versions.iter().find(|it| it.storage)?;
        let kind = Kind {
            api_version: format!("{}/{}", spec.group, version.name).leak(),
            name: spec.names.kind.clone().leak(),
            plural: spec.names.plural.clone().leak(),
        };
        Some((kind, json!(version)))
    });
    described.collect()
});

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let custom = CUSTOM_KINDS.iter().map(|(kind, _)| *kind);
    [NAMESPACE, Kind::SECRET, CONFIG_MAP, Kind::EVENT].into_iter().chain(custom).collect()
});

pub fn has_status_subresource(kind: Kind) -> bool {
    let has_it = |version: &Value| version["subresources"]["status"].is_object();
    kind == NAMESPACE || CUSTOM_KINDS.iter().any(|(it, version)| *it == kind && has_it(version))
}

/// Every kind that a scenario can name.
pub fn kinds() -> &'static [Kind] {
    &KINDS
}

pub fn kind_named(name: &str) -> Option<Kind> {
    kinds().iter().copied().find(|kind| kind.name == name)
}

pub fn kind_names() -> impl Iterator<Item = &'static str> {
    kinds().iter().map(|kind| kind.name)
}
