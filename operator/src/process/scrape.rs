//! `/metrics`, for those whom the cluster allows to `get` that URL.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, StatusCode};
use k8s_openapi::api::authentication::v1::{TokenReview, UserInfo};
use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use kube::api::{Api, PostParams};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::HttpsListener;
use crate::metrics::Metrics;

const PATH: &str = "/metrics";
/// Anyone can ask, and each question goes on to the API server.
const REVIEWS_AT_ONCE: usize = 4;
const REVIEW_MAY_TAKE: Duration = Duration::from_secs(10);

struct Guard {
    metrics: Arc<Metrics>,
    client: kube::Client,
    turns: Semaphore,
}

pub async fn serve(
    listener: HttpsListener,
    metrics: Arc<Metrics>,
    client: kube::Client,
) -> std::io::Result<()> {
    let guard = Arc::new(Guard { metrics, client, turns: Semaphore::new(REVIEWS_AT_ONCE) });
    axum::serve(listener, Router::new().route(PATH, get(scrape)).with_state(guard)).await
}

async fn scrape(
    State(guard): State<Arc<Guard>>,
    headers: HeaderMap,
) -> Result<Response, StatusCode> {
    let token = bearer(&headers).ok_or(StatusCode::UNAUTHORIZED)?;
    timeout(REVIEW_MAY_TAKE, guard.admit(token)).await.map_err(broken)??;
    let text = guard.metrics.render().map_err(broken)?;
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response())
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

fn broken(why: impl std::fmt::Display) -> StatusCode {
    tracing::warn!("cannot answer a request for metrics: {why}");
    StatusCode::INTERNAL_SERVER_ERROR
}

impl Guard {
    async fn admit(&self, token: &str) -> Result<(), StatusCode> {
        let _turn = self.turns.acquire().await;
        let who = self.review::<TokenReview>(json!({"token": token})).await?.status;
        let user = who.filter(|who| who.authenticated == Some(true)).and_then(|who| who.user);
        let UserInfo { username, uid, groups, extra } = user.ok_or(StatusCode::UNAUTHORIZED)?;
        let question = json!({
            "user": username, "uid": uid, "groups": groups, "extra": extra,
            "nonResourceAttributes": {"path": PATH, "verb": "get"},
        });
        let verdict = self.review::<SubjectAccessReview>(question).await?.status;
        verdict.filter(|verdict| verdict.allowed).map(drop).ok_or(StatusCode::FORBIDDEN)
    }

    async fn review<K>(&self, spec: Value) -> Result<K, StatusCode>
    where
        K: kube::Resource<DynamicType = ()>
            + Clone
            + std::fmt::Debug
            + Serialize
            + DeserializeOwned,
    {
        let question: K = serde_json::from_value(json!({"spec": spec})).map_err(broken)?;
        Api::all(self.client.clone())
            .create(&PostParams::default(), &question)
            .await
            .map_err(broken)
    }
}
