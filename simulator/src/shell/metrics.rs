//! `/metrics`. No label has a value that a client chooses, so their number is bounded.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use http::{Method, StatusCode};
use parking_lot::Mutex;
use prometheus::{IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, TextEncoder};
use pyrite_api_spec::ProvisionState;
use strum::VariantArray;

use super::ironic::Dropped;
use super::{Api, Front, Site};

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// The API, the method, and the status unless the connection was dropped.
type RequestKind = (&'static str, &'static str, Option<StatusCode>);

/// Plain counts, since most simulators are never scraped and some live for a millisecond.
#[derive(Default)]
pub struct Metrics {
    requests: Mutex<BTreeMap<RequestKind, u64>>,
    /// By whether they succeeded.
    state_writes: Mutex<BTreeMap<bool, u64>>,
}

impl Metrics {
    pub(super) fn count(&self, api: Api, method: &Method, response: &Response) {
        let method = METHODS.into_iter().find(|known| known == method).unwrap_or("other");
        let status = response.extensions().get::<Dropped>().is_none().then(|| response.status());
        *self.requests.lock().entry((api.into(), method, status)).or_default() += 1;
    }

    pub fn count_state_write(&self, succeeded: bool) {
        *self.state_writes.lock().entry(succeeded).or_default() += 1;
    }
}

fn opts(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace("pyrite_sim")
}

fn render(site: &Site) -> prometheus::Result<String> {
    let registry = Registry::new();
    let counter = |name, help, labels: &[&str]| {
        let counter = IntCounterVec::new(opts(name, help), labels)?;
        registry.register(Box::new(counter.clone())).map(|()| counter)
    };
    let gauge = |name, help| {
        let gauge = IntGauge::with_opts(opts(name, help))?;
        registry.register(Box::new(gauge.clone())).map(|()| gauge)
    };
    let requests = counter("requests_total", "Requests answered.", &["api", "method", "status"])?;
    for (&(api, method, status), &count) in site.metrics.requests.lock().iter() {
        let status = status.as_ref().map_or("dropped", StatusCode::as_str);
        requests.with_label_values(&[api, method, status]).inc_by(count);
    }
    let writes = counter("state_writes_total", "Writes of the state file.", &["result"])?;
    for (succeeded, result) in [(true, "ok"), (false, "error")] {
        let count = site.metrics.state_writes.lock().get(&succeeded).copied();
        writes.with_label_values(&[result]).inc_by(count.unwrap_or(0));
    }
    let nodes = IntGaugeVec::new(opts("nodes", "Nodes, by provision state."), &["state"])?;
    registry.register(Box::new(nodes.clone()))?;
    let in_state = |state: ProvisionState| nodes.with_label_values(&[<&str>::from(state)]);
    ProvisionState::VARIANTS.iter().for_each(|&state| in_state(state).set(0));
    let rules = gauge("rules", "Rules in force.")?;
    let held = gauge("held_requests", "Requests that a rule pauses or delays.")?;
    let waits = gauge("waits", "Waits that are not over.")?;
    gauge("sandboxes", "Sandboxes.")?.set(site.sandboxes().len() as i64);
    for world in site.worlds() {
        world.with(|world| {
            world.nodes.rows().values().for_each(|node| in_state(node.state()).inc());
            rules.add(world.rules.list().count() as i64);
            held.add(world.held_requests() as i64);
            waits.add(world.waits() as i64);
        });
    }
    TextEncoder::new().encode_to_string(&registry.gather())
}

pub(super) async fn serve(State(front): State<Front>) -> Response {
    match render(&front.site) {
        Ok(text) => ([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}
