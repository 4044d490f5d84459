//! Validating admission over HTTP. What is valid is decided in [`crate::validate`].

use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::HttpsListener;
use crate::metrics::Metrics;
use crate::validate::{self, Fault, Rules};

/// The kinds that Metal3's manifests send here, in lower case. One without rules is let through
/// with a warning, since those manifests turn a missing webhook into a refusal of every write.
const KINDS: [(&str, Option<&Rules>); 6] = [
    ("baremetalhost", Some(&validate::HOST)),
    ("bmceventsubscription", None),
    ("dataimage", None),
    ("hostclaim", None),
    ("hostfirmwarecomponents", None),
    ("hostnetworkattachment", None),
];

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

pub async fn serve(listener: HttpsListener, metrics: Arc<Metrics>) -> std::io::Result<()> {
    let mut routes = Router::new();
    for (kind, rules) in KINDS {
        let path = format!("/validate-metal3-io-v1alpha1-{kind}");
        let (metrics, label) = (Arc::clone(&metrics), path.clone());
        let handle = async move |body: Bytes| {
            let began = Instant::now();
            let reply = answer(rules, &body).map(Json).into_response();
            metrics.webhook_answered(&label, reply.status().as_str(), began.elapsed());
            reply
        };
        routes = routes.route(&path, post(handle));
    }
    axum::serve(listener, routes.layer(DefaultBodyLimit::max(LARGEST_REVIEW))).await
}

fn answer(rules: Option<&Rules>, body: &[u8]) -> Result<Value, (StatusCode, String)> {
    let Review { request } = serde_json::from_slice(body)
        .map_err(|why| (StatusCode::BAD_REQUEST, format!("this is no AdmissionReview: {why}")))?;
    let sentences = |faults: Vec<Fault>| faults.iter().map(Fault::to_string).collect::<Vec<_>>();
    let (refusals, warnings) = match (rules, request.object) {
        (Some(rules), Some(object)) => {
            let verdict = rules.admit(&object.into(), request.old_object.map(Value::from).as_ref());
            (sentences(verdict.refusals), sentences(verdict.inherited))
        }
        (Some(_), None) => Default::default(),
        (None, _) => (Vec::new(), vec!["pyrite neither checks nor acts on this kind yet".into()]),
    };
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
    use super::*;

    #[test]
    fn a_kind_without_rules_is_let_through_with_a_warning() {
        let reply = answer(None, br#"{"request": {"uid": "7", "object": {}}}"#).unwrap();
        let response = &reply["response"];
        assert_eq!((&response["uid"], &response["allowed"]), (&json!("7"), &json!(true)));
        assert!(response["warnings"][0].is_string());
    }

    #[test]
    fn a_body_of_any_shape_gets_an_answer() {
        for body in
            ["", "[]", "{}", r#"{"request": {}}"#, r#"{"request": {"uid": "", "object": 7}}"#]
        {
            let (status, _) = answer(Some(&validate::HOST), body.as_bytes()).unwrap_err();
            assert_eq!(status, StatusCode::BAD_REQUEST);
        }
        for object in [json!({"spec": 7}), json!({"metadata": 1, "spec": "x", "status": []})] {
            let body = json!({"request": {"uid": "", "object": object, "oldObject": {}}});
            let reply = answer(Some(&validate::HOST), body.to_string().as_bytes()).unwrap();
            assert_eq!(reply["response"]["allowed"], false, "{object}");
        }
    }
}
