//! The page at `/admin/ui`.

use axum::Router;
use axum::response::Html;
use axum::routing::get;

/// Serves `/ui`. The page holds no data, so it needs neither state nor a token.
pub(crate) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/ui", get(Html("<!doctype html><title>pyrite</title>")))
}

/// The reports of scenarios as one page that needs no other file.
pub fn report_page(reports: &serde_json::Value) -> String {
    format!(
        "<!doctype html><title>pyrite</title><pre>{}</pre>",
        reports.to_string().replace('<', "&lt;")
    )
}
