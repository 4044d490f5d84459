//! The kubelet's probes.
//!
//! They do not depend on Ironic, which a restart would not bring back, or on the lease: a rolling
//! update stops the old leader only once its successor is ready.

use axum::Router;
use axum::routing::get;
use http::StatusCode;
use tokio::net::TcpListener;

use super::gate::Gate;

pub async fn serve(listener: TcpListener, gate: Gate) -> std::io::Result<()> {
    let alive = get(async || "ok");
    let ready = get(async move || match gate.is_closed() {
        false => (StatusCode::OK, "ok"),
        true => (StatusCode::SERVICE_UNAVAILABLE, "stopping"),
    });
    let routes = Router::new()
        .route("/healthz", alive.clone())
        .route("/healthz/ping", alive)
        .route("/readyz", ready.clone())
        .route("/readyz/ping", ready.clone())
        .route("/readyz/webhook", ready);
    axum::serve(listener, routes).await
}
