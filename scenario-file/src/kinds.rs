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

/// A custom kind, with the version of its CRD that is stored.
type Described = (Kind, Value);

fn described(Crd { spec, .. }: &Crd) -> Option<Described> {
    let version = spec.versions.iter().find(|it| it.storage)?;
    let kind = Kind {
        api_version: format!("{}/{}", spec.group, version.name).leak(),
        name: spec.names.kind.clone().leak(),
        plural: spec.names.plural.clone().leak(),
    };
    Some((kind, json!(version)))
}

/// Those that the operator defines.
pub fn own_kinds() -> &'static [Described] {
    static OWN: LazyLock<Vec<Described>> =
        LazyLock::new(|| crd::definitions().iter().filter_map(described).collect());
    &OWN
}

/// All custom kinds. Of two with one name, the first is meant.
pub fn custom_kinds() -> impl DoubleEndedIterator<Item = &'static Described> {
    static OTHERS: LazyLock<Vec<Described>> = LazyLock::new(|| {
        let resource = |kind: &Kind| (kind.api_version.split('/').next(), kind.plural);
        let is_new =
            |it: &Described| own_kinds().iter().all(|own| resource(&own.0) != resource(&it.0));
        let given = GIVEN.get_or_init(Vec::new).iter().filter(|it| it.spec.scope == "Namespaced");
        given.filter_map(described).filter(is_new).collect()
    });
    OTHERS.iter().chain(own_kinds())
}

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let custom = custom_kinds().map(|(kind, _)| *kind);
    [NAMESPACE, Kind::SECRET, CONFIG_MAP, Kind::EVENT].into_iter().chain(custom).collect()
});

pub fn has_status_subresource(kind: Kind) -> bool {
    let has_it = |version: &Value| version["subresources"]["status"].is_object();
    kind == NAMESPACE || custom_kinds().any(|(it, version)| *it == kind && has_it(version))
}

/// Every kind that a scenario can name.
pub fn kinds() -> &'static [Kind] {
    &KINDS
}

#[inline]
pub fn kind_named(name: &str) -> Option<Kind> {
    kinds().iter().copied().find(|kind| kind.name == name)
}

pub fn kind_names() -> impl Iterator<Item = &'static str> {
    kinds().iter().map(|kind| kind.name)
}
