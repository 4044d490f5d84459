//! Validating admission over HTTP. What is valid is decided in [`crate::validate`].

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use futures::StreamExt;
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::HttpsListener;
use crate::metrics::Metrics;
use crate::seam::{Cluster, Kind, Object, Selection, WatchEvent};
use crate::validate::{self, Fault, Rules};

const ATTACHMENT: &str = "hostnetworkattachment";
const KINDS: [(&str, &Rules); 6] = [
    ("baremetalhost", &validate::HOST),
    ("bmceventsubscription", &validate::SUBSCRIPTION),
    ("dataimage", &validate::DATA_IMAGE),
    ("hostclaim", &validate::CLAIM),
    ("hostfirmwarecomponents", &validate::FIRMWARE_COMPONENTS),
    (ATTACHMENT, &validate::ATTACHMENT),
];

/// The API server waits ten seconds for a webhook.
const LISTING_MAY_TAKE: Duration = Duration::from_secs(8);

/// An object can have 3 MiB, and an update carries two.
const LARGEST_REVIEW: usize = 7 << 20;

#[derive(Deserialize)]
struct Review {
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    uid: String,
    /// Absent in a deletion.
    object: Option<Map<String, Value>>,
    old_object: Option<Map<String, Value>>,
}

/// The hosts that may refer to an attachment. They are read live, since only a leader has a cache.
#[derive(Clone)]
pub struct Hosts {
    pub cluster: Arc<dyn Cluster>,
    /// All of them if empty.
    pub namespaces: Vec<String>,
}

impl Hosts {
    async fn list(&self) -> Option<Vec<Object>> {
        let mut namespaces: Vec<_> = self.namespaces.iter().cloned().map(Some).collect();
        namespaces.extend(self.namespaces.is_empty().then_some(None));
        let mut hosts = Vec::new();
        for namespace in namespaces {
            let selection = Selection { namespace, ..Selection::all(Kind::HOST) };
            let WatchEvent::Listed(listed) = self.cluster.watch(selection).next().await? else {
                return None;
            };
            hosts.extend(listed);
        }
        Some(hosts)
    }

    /// Why the attachment must stay as it is. Recheck refuses.
    async fn objection(&self, attachment: &Value) -> Option<String> {
        match timeout(LISTING_MAY_TAKE, self.list()).await.ok().flatten() {
            Some(hosts) => validate::in_use_fault(attachment, &hosts).map(|it| it.to_string()),
            None => Some("the hosts that may use it could not be listed; try again".into()),
        }
    }
}

pub async fn serve(
    listener: HttpsListener,
    metrics: Arc<Metrics>,
    hosts: Hosts,
) -> std::io::Result<()> {
    let mut routes = Router::new();
    for (kind, rules) in KINDS {
        let path = format!("/validate-metal3-io-v1alpha1-{kind}");
        let (metrics, label) = (Arc::clone(&metrics), path.clone());
        let users = (kind == ATTACHMENT).then(|| hosts.clone());
        let handle = async move |body: Bytes| {
            let began = Instant::now();
            let reply = answer(rules, users, &body).await.map(Json).into_response();
            metrics.webhook_answered(&label, reply.status().as_str(), began.elapsed());
            reply
        };
        routes = routes.route(&path, post(handle));
    }
    axum::serve(listener, routes.layer(DefaultBodyLimit::max(LARGEST_REVIEW))).await
}

/// With `users`, an object that one of them refers to can neither change nor go.
async fn answer(
    rules: &Rules,
    users: Option<Hosts>,
    body: &[u8],
) -> Result<Value, (StatusCode, String)> {
    let Review { request } = serde_json::from_slice(body)
        .map_err(|why| (StatusCode::BAD_REQUEST, format!("this is no AdmissionReview: {why}")))?;
    let (new, old) = (request.object.map(Value::from), request.old_object.map(Value::from));
    let sentences = |faults: Vec<Fault>| faults.iter().map(Fault::to_string).collect::<Vec<_>>();
    let (mut refusals, warnings) = (new.as_ref().map(|new| rules.admit(new, old.as_ref())))
        .map(|verdict| (sentences(verdict.refusals), sentences(verdict.inherited)))
        .unwrap_or_default();
    if let (Some(users), Some(old)) = (users, &old)
        && refusals.is_empty()
        && validate::disturbs_users(old, new.as_ref())
    {
        refusals.extend(users.objection(old).await);
    }
    let allowed = refusals.is_empty();
    let status = (!allowed)
        .then(|| json!({"code": 403, "reason": "Forbidden", "message": refusals.join("; ")}));
    Ok(json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "response": {"uid": request.uid, "allowed": allowed, "status": status, "warnings": warnings},
    }))
}

#[cfg(test)]
mod tests {
    use futures::future::{self, BoxFuture};
    use futures::stream::{self, BoxStream};

    use super::*;
    use crate::seam::{self, Failure};

    struct Silent;

    impl Cluster for Silent {
        fn call(&self, _: seam::Request) -> BoxFuture<'static, Result<Object, Failure>> {
            Box::pin(future::pending())
        }

        fn watch(&self, _: Selection) -> BoxStream<'static, WatchEvent> {
            stream::empty().boxed()
        }
    }

    #[tokio::test]
    async fn an_attachment_stays_when_its_users_cannot_be_listed() {
        let hosts = Hosts { cluster: Arc::new(Silent), namespaces: Vec::new() };
        let deletion = br#"{"request": {"uid": "7", "object": null, "oldObject": {}}}"#;
        let reply = answer(&validate::ATTACHMENT, Some(hosts), deletion).await.unwrap();
        let response = &reply["response"];
        assert_eq!((&response["uid"], &response["allowed"]), (&json!("7"), &json!(false)));
    }

    #[tokio::test]
    async fn a_body_of_any_shape_gets_an_answer() {
        for body in
            ["", "[]", "{}", r#"{"request": {}}"#, r#"{"request": {"uid": "", "object": 7}}"#]
        {
            let (status, _) = answer(&validate::HOST, None, body.as_bytes()).await.unwrap_err();
            assert_eq!(status, StatusCode::BAD_REQUEST);
        }
        for object in [json!({"spec": 7}), json!({"metadata": 1, "spec": "x", "status": []})] {
            let body = json!({"request": {"uid": "", "object": object, "oldObject": {}}});
            for (kind, rules) in KINDS {
                let reply = answer(rules, None, body.to_string().as_bytes()).await.unwrap();
                assert_eq!(reply["response"]["allowed"], false, "{kind}: {object}");
            }
        }
    }
}
