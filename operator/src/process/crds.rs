//! Whether the cluster's Metal3 CRDs are ones that the operator can work with.
//!
//! Metal3's role may not read CRDs. Discovery and OpenAPI are open to every account, and show the
//! versions and the schemas, though not how one version is converted to another.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use kube::Client;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::time::{sleep, timeout};

use super::Unusable;
use crate::backoff::doubling;
use crate::crd;
use crate::seam::Kind;

const INSTALL: &str = "pyrite crds | kubectl apply -f -";
const HOST_SCHEMA: &str = "io.metal3.v1alpha1.BareMetalHost";
const LOOK_MAY_TAKE: Duration = Duration::from_secs(30);
const FIRST_WAIT: jiff::SignedDuration = jiff::SignedDuration::from_millis(100);
const LONGEST_WAIT: jiff::SignedDuration = jiff::SignedDuration::from_secs(2);
/// A schema is published a moment after its CRD is served, unless OpenAPI is turned off.
const LOOKS_FOR_A_SCHEMA: u32 = 8;

enum Finding {
    Usable,
    NoHosts,
    NoSchema,
    TooOld,
    /// Resources of ours that are served in another version.
    Converted(Vec<String>),
}

/// What the cluster says of its CRDs for now.
pub enum Verdict {
    Usable,
    /// With the reason why it cannot be told.
    Unchecked(String),
    /// With what is still missing.
    NotYet(String),
    Unusable(String),
}

/// Waits until the API server answers and has hosts.
pub async fn require_usable(client: &Client) -> Result<(), Unusable> {
    let mut looks = 0_u32;
    loop {
        looks = looks.saturating_add(1);
        match check(client).await {
            Verdict::Usable => return Ok(()),
            Verdict::Unusable(why) => return Err(Unusable(why)),
            Verdict::Unchecked(why) => {
                tracing::warn!("the CRDs are not checked: {why}");
                return Ok(());
            }
            Verdict::NotYet(obstacle) if looks.is_power_of_two() => tracing::warn!("{obstacle}"),
            Verdict::NotYet(_) => {}
        }
        sleep(doubling(FIRST_WAIT, looks, LONGEST_WAIT).unsigned_abs()).await;
    }
}

pub async fn check(client: &Client) -> Verdict {
    for looks in 1..=LOOKS_FOR_A_SCHEMA {
        return match timeout(LOOK_MAY_TAKE, look(client)).await {
            Ok(Ok(Finding::Usable)) => Verdict::Usable,
            Ok(Ok(Finding::TooOld)) => Verdict::Unusable(format!(
                "the BareMetalHost CRD has no status.conditions, so it is older than Metal3 \
                 v0.13; upgrade it with `{INSTALL}`"
            )),
            Ok(Ok(Finding::Converted(served))) => Verdict::Unusable(format!(
                "the cluster serves {}; a version other than v1alpha1 needs a conversion \
                 webhook, which pyrite does not serve. It works with the CRDs of Metal3 v0.13 \
                 and v0.14",
                served.join(", ")
            )),
            Ok(Ok(Finding::NoSchema)) => {
                sleep(doubling(FIRST_WAIT, looks, LONGEST_WAIT).unsigned_abs()).await;
                continue;
            }
            Ok(Err(kube::Error::Api(status))) if status.code == 403 => {
                Verdict::Unchecked(status.message.clone())
            }
            Ok(Ok(Finding::NoHosts)) => {
                Verdict::NotYet(format!("the cluster has no baremetalhosts yet; run `{INSTALL}`"))
            }
            Ok(Err(error)) => Verdict::NotYet(format!("cannot check the CRDs yet: {error}")),
            Err(_) => {
                Verdict::NotYet("cannot check the CRDs yet: the API server does not answer".into())
            }
        };
    }
    Verdict::Unchecked("the cluster publishes no schema of hosts".into())
}

async fn look(client: &Client) -> kube::Result<Finding> {
    let Some(group) = get::<APIGroup>(client, "/apis/metal3.io").await? else {
        return Ok(Finding::NoHosts);
    };
    let (mut has_hosts, mut converted) = (false, Vec::new());
    for version in group.versions.into_iter().map(|it| it.group_version) {
        let served = get::<APIResourceList>(client, &format!("/apis/{version}")).await?;
        let mut names = served.unwrap_or_default().resources.into_iter().map(|it| it.name);
        if version == Kind::HOST.api_version {
            has_hosts = names.any(|name| name == Kind::HOST.plural);
        } else {
            // Other projects have kinds in this group too.
            let ours = crd::definitions();
            let is_ours = |name: &String| ours.iter().any(|it| it.spec.names.plural == *name);
            converted.extend(names.filter(is_ours).map(|name| format!("{name} as {version}")));
        }
    }
    if !converted.is_empty() {
        return Ok(Finding::Converted(converted));
    }
    if !has_hosts {
        return Ok(Finding::NoHosts);
    }
    let path = format!("/openapi/v3/apis/{}", Kind::HOST.api_version);
    let schemas = get::<OpenApi>(client, &path).await?.unwrap_or_default().components.schemas;
    Ok(match schemas.get(HOST_SCHEMA).map(|host| host.properties.get("status")) {
        None => Finding::NoSchema,
        Some(Some(status)) if status.properties.contains_key("conditions") => Finding::Usable,
        Some(_) => Finding::TooOld,
    })
}

pub async fn get<T: DeserializeOwned>(client: &Client, path: &str) -> kube::Result<Option<T>> {
    let request = http::Request::get(path).body(Vec::new()).map_err(kube::Error::HttpError)?;
    match client.request(request).await {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        reply => reply.map(Some),
    }
}

/// Only the names of fields are kept, of a document that runs to a megabyte.
#[derive(Default, Deserialize)]
struct OpenApi {
    components: Components,
}

#[derive(Default, Deserialize)]
struct Components {
    #[serde(default)]
    schemas: BTreeMap<String, Schema<Schema<IgnoredAny>>>,
}

#[derive(Deserialize)]
struct Schema<T> {
    #[serde(default = "BTreeMap::new")]
    properties: BTreeMap<String, T>,
}
