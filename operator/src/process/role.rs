//! Whether the operator's account may do all that the operator would.

use std::collections::BTreeSet;
use std::fmt;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::api::{Api, PostParams};
use serde_json::json;

use super::crds;
use crate::Settings;
use crate::runtime::selections;
use crate::seam::Kind;

const REVIEWS_AT_ONCE: usize = 8;
const READS: [&str; 3] = ["get", "list", "watch"];

/// One verb on one resource.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    kind: Kind,
    is_status: bool,
    verb: &'static str,
    namespace: Option<String>,
}

impl Grant {
    pub fn is_read(&self) -> bool {
        READS.contains(&self.verb)
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = if self.is_status { "/status" } else { "" };
        write!(f, "{} {}{part}", self.verb, self.kind.plural)?;
        self.namespace.iter().try_for_each(|namespace| write!(f, " in {namespace}"))
    }
}

/// The verbs that write objects of a watched kind, and whether their status is written.
fn writes(kind: Kind) -> (&'static [&'static str], bool) {
    match kind {
        Kind::HOST | Kind::CLAIM | Kind::DATA_IMAGE | Kind::SUBSCRIPTION => (&["update"], true),
        Kind::FIRMWARE_SETTINGS | Kind::FIRMWARE_COMPONENTS | Kind::AGENT_IMAGE => {
            (&["create", "update"], true)
        }
        Kind::MACHINE | Kind::MACHINE_SET => (&["create", "update", "delete"], true),
        Kind::HARDWARE_DATA => (&["create", "update", "delete"], false),
        Kind::SECRET | Kind::UPDATE_POLICY => (&["update"], false),
        Kind::SWITCH | Kind::MACHINE_DEPLOYMENT => (&[], true),
        _ => (&[], false),
    }
}

fn needed(settings: &Settings) -> BTreeSet<Grant> {
    let mut grants = BTreeSet::new();
    for watched in selections(settings) {
        let (kind, (verbs, has_status)) = (watched.kind, writes(watched.kind));
        let own = READS.iter().chain(verbs).map(|verb| (kind, false, *verb));
        let status = has_status.then_some((kind, true, "update"));
        let schemas = ["get", "create", "update"].map(|verb| (Kind::FIRMWARE_SCHEMA, false, verb));
        let all = own.chain(status).chain(schemas).chain([(Kind::EVENT, false, "create")]);
        grants.extend(all.map(|(kind, is_status, verb)| Grant {
            kind,
            is_status,
            verb,
            namespace: watched.namespace.clone(),
        }));
    }
    grants
}

/// The role of an older Metal3 says nothing of the kinds that it lacks, so those do not count.
pub async fn lacking(client: &kube::Client, settings: &Settings) -> kube::Result<Vec<Grant>> {
    let path = format!("/apis/{}", Kind::HOST.api_version);
    let served = crds::get::<APIResourceList>(client, &path).await?.unwrap_or_default().resources;
    let is_served = |Grant { kind, .. }: &Grant| {
        kind.api_version != Kind::HOST.api_version || served.iter().any(|it| it.name == kind.plural)
    };
    let reviews = Api::<SelfSubjectAccessReview>::all(client.clone());
    let denied = async |grant: Grant| {
        let attributes = json!({
            "group": grant.kind.api_version.split_once('/').map_or("", |(group, _)| group),
            "resource": grant.kind.plural,
            "subresource": grant.is_status.then_some("status"),
            "verb": grant.verb,
            "namespace": grant.namespace,
        });
        let question = serde_json::from_value(json!({"spec": {"resourceAttributes": attributes}}));
        let question = question.map_err(kube::Error::SerdeError)?;
        let answer = reviews.create(&PostParams::default(), &question).await?;
        Ok(Some(grant).filter(|_| !answer.status.is_some_and(|it| it.allowed)))
    };
    let asked = stream::iter(needed(settings).into_iter().filter(is_served)).map(denied);
    asked.buffered(REVIEWS_AT_ONCE).try_filter_map(async |it| Ok(it)).try_collect().await
}
