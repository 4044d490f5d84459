use axum::Router;
use axum::routing::get;
use tokio::net::TcpListener;

/// Answers the kubelet's probes. They do not depend on Ironic: a restart would not bring it back.
pub async fn serve_health(listener: TcpListener) -> std::io::Result<()> {
    let ok = get(async || "ok");
    axum::serve(listener, Router::new().route("/healthz", ok.clone()).route("/readyz", ok)).await
}
