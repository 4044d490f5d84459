//! The kubelet's probes.
//!
//! They do not depend on Ironic, which a restart would not bring back, or on the lease: a rolling
//! update stops the old leader only once its successor is ready.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::routing::get;
use http::StatusCode;
use tokio::net::TcpListener;

use super::gate::Gate;
use crate::seam::Denials;

/// What `/readyz` goes by.
#[derive(Clone)]
pub struct Readiness {
    gate: Gate,
    denials: Denials,
    /// Until then a rolling update must keep the old operator, since this one may yet exit.
    crds_are_checked: Arc<AtomicBool>,
}

impl Readiness {
    pub fn new(gate: Gate, denials: Denials) -> Self {
        Self { gate, denials, crds_are_checked: Arc::default() }
    }

    pub fn accept_crds(&self) {
        self.crds_are_checked.store(true, Ordering::Relaxed);
    }

    fn obstacle(&self) -> Option<String> {
        if self.gate.is_closed() {
            return Some("stopping".into());
        }
        if !self.crds_are_checked.load(Ordering::Relaxed) {
            return Some("the CRDs are not checked yet".into());
        }
        Some(self.denials.reasons().join("\n")).filter(|reasons| !reasons.is_empty())
    }
}

pub async fn serve(listener: TcpListener, readiness: Readiness) -> std::io::Result<()> {
    let alive = get(async || "ok");
    let ready = get(async move || match readiness.obstacle() {
        None => (StatusCode::OK, "ok".into()),
        Some(obstacle) => (StatusCode::SERVICE_UNAVAILABLE, obstacle),
    });
    let routes = Router::new()
        .route("/healthz", alive.clone())
        .route("/healthz/ping", alive)
        .route("/readyz", ready.clone())
        .route("/readyz/ping", ready.clone())
        .route("/readyz/webhook", ready);
    axum::serve(listener, routes).await
}
