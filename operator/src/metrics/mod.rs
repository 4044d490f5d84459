//! Prometheus metrics, counted from what the runtime has performed. No decision knows of them, and
//! a simulation runs without.

mod families;
mod fleet;
mod hosts;
mod pools;

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use prometheus::{Registry, TextEncoder};

use self::families::Families;
use crate::seam::{Clock, Key, SystemClock};

const CONTROLLER: [&str; 1] = ["baremetalhost"];
const QUEUE: [&str; 2] = [CONTROLLER[0]; 2];
const PLAIN: &[&str] = &[];
/// Long enough for a scrape to see how a host ended.
const KEPT_AFTER_DELETION: Duration = Duration::from_mins(10);

pub struct Metrics {
    registry: Registry,
    families: Families,
    times: Mutex<Times>,
    fleet: Mutex<fleet::Fleet>,
}

#[derive(Default)]
struct Times {
    /// When each waiting reconcile was queued. They start in this order.
    queued: VecDeque<Instant>,
    running: Vec<Instant>,
    gone: BTreeMap<Key, Instant>,
}

/// How a reconcile ended, in the framework's words.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    Success,
    RequeueAfter,
    Error,
}

/// A reconcile that is running.
pub struct Running(Instant);

impl Metrics {
    #[expect(clippy::expect_used, reason = "the names are fixed, and a test registers them")]
    pub fn new(concurrency: usize) -> Self {
        let registry = Registry::new();
        let families = Families::register(&registry).expect("the names are valid and distinct");
        families.most_workers.with_label_values(&CONTROLLER).set(concurrency as f64);
        families.errors.with_label_values(&CONTROLLER);
        families.queue_adds.with_label_values(&QUEUE);
        families.queue_retries.with_label_values(&QUEUE);
        for ending in <Ending as strum::VariantArray>::VARIANTS {
            families.results.with_label_values(&[CONTROLLER[0], ending.into()]);
        }
        #[cfg(target_os = "linux")]
        registry
            .register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))
            .expect("no other name begins with process_");
        Self { registry, families, times: Mutex::default(), fleet: Mutex::default() }
    }

    /// In Prometheus's text format.
    pub fn render(&self) -> prometheus::Result<String> {
        let (families, mut times) = (&self.families, self.times.lock());
        self.forget_gone_hosts(&mut times, Instant::now());
        let ages = || times.running.iter().map(|began| began.elapsed().as_secs_f64());
        families.workers.with_label_values(&CONTROLLER).set(times.running.len() as f64);
        families.queue_depth.with_label_values(&QUEUE).set(times.queued.len() as f64);
        families.queue_unfinished.with_label_values(&QUEUE).set(ages().fold(0.0, |a, b| a + b));
        families.queue_longest.with_label_values(&QUEUE).set(ages().fold(0.0, f64::max));
        drop(times);
        // Held to the end, or a second scrape would empty the gauges under this one.
        let fleet = self.fleet.lock();
        self.show_fleet(&fleet, SystemClock.now());
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }

    pub fn reconcile_queued(&self) {
        self.families.queue_adds.with_label_values(&QUEUE).inc();
        self.times.lock().queued.push_back(Instant::now());
    }

    pub fn reconcile_started(&self) -> Running {
        let (mut times, now) = (self.times.lock(), Instant::now());
        let waited = times.queued.pop_front().map(|queued| now - queued).unwrap_or_default();
        self.families.queue_wait.with_label_values(&QUEUE).observe(waited.as_secs_f64());
        times.running.push(now);
        Running(now)
    }

    /// All controllers share one queue, which bears the host controller's name.
    pub fn reconcile_ended(
        &self,
        Running(began): Running,
        controller: Option<&str>,
        ending: Ending,
    ) {
        let (is_for_host, controller) = (controller.is_none(), controller.unwrap_or(CONTROLLER[0]));
        let (families, running) = (&self.families, &mut self.times.lock().running);
        if let Some(index) = running.iter().position(|other| *other == began) {
            running.swap_remove(index);
        }
        let took = began.elapsed().as_secs_f64();
        families.reconcile_time.with_label_values(&[controller]).observe(took);
        families.queue_work.with_label_values(&QUEUE).observe(took);
        families.results.with_label_values(&[controller, ending.into()]).inc();
        if ending != Ending::Success {
            families.queue_retries.with_label_values(&QUEUE).inc();
        }
        if ending == Ending::Error {
            families.errors.with_label_values(&[controller]).inc();
            families.failed_reconciles.with_label_values(PLAIN).inc_by(is_for_host.into());
        }
    }

    pub fn set_leading(&self, lease: &str, leading: bool) {
        self.families.leading.with_label_values(&[lease]).set(u8::from(leading).into());
    }

    pub fn webhook_answered(&self, path: &str, code: &str, took: Duration) {
        self.families.webhook_requests.with_label_values(&[path, code]).inc();
        self.families.webhook_time.with_label_values(&[path]).observe(took.as_secs_f64());
    }

    pub fn host_is_gone(&self, host: &Key) {
        let (mut times, now) = (self.times.lock(), Instant::now());
        times.gone.entry(host.clone()).or_insert(now);
        self.forget_gone_hosts(&mut times, now);
    }

    /// Otherwise the series would grow with every host that there has ever been.
    fn forget_gone_hosts(&self, times: &mut Times, now: Instant) {
        let due = |_: &Key, since: &mut Instant| now - *since >= KEPT_AFTER_DELETION;
        let all = &self.families;
        for (Key { namespace, name }, _) in times.gone.extract_if(.., due) {
            // A host need not have had each series.
            for family in [&all.reconciles, &all.delayed_provisioning, &all.delayed_deprovisioning]
            {
                drop(family.remove_label_values(&[&namespace, &name]));
            }
            for family in all.operation_times() {
                drop(family.remove_label_values(&[&namespace, &name]));
            }
            for power in ["on", "off"] {
                drop(all.power_changes.remove_label_values(&[&*namespace, &name, power]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_deleted_hosts_series_stay_for_a_while_and_a_namesake_keeps_them() {
        let metrics = Metrics::new(1);
        let [gone, back] = ["gone", "back"].map(|name| Key::new("lab", name));
        for host in [&gone, &back] {
            metrics.host_visited(host, &json!({}));
            metrics.host_is_gone(host);
        }
        metrics.host_visited(&back, &json!({}));
        assert!(metrics.render().unwrap().contains(r#"host="gone""#));

        metrics.forget_gone_hosts(&mut metrics.times.lock(), Instant::now() + KEPT_AFTER_DELETION);
        let text = metrics.render().unwrap();
        assert!(!text.contains(r#"host="gone""#) && text.contains(r#"host="back""#), "{text}");
    }

    #[test]
    fn the_gauges_follow_the_queue() {
        let metrics = Metrics::new(4);
        (0..3).for_each(|_| metrics.reconcile_queued());
        let (first, _second) = (metrics.reconcile_started(), metrics.reconcile_started());
        metrics.reconcile_ended(first, None, Ending::Error);
        let text = metrics.render().unwrap();
        for line in [
            r#"workqueue_depth{controller="baremetalhost",name="baremetalhost"} 1"#,
            r#"workqueue_adds_total{controller="baremetalhost",name="baremetalhost"} 3"#,
            r#"controller_runtime_active_workers{controller="baremetalhost"} 1"#,
            r#"controller_runtime_reconcile_total{controller="baremetalhost",result="error"} 1"#,
            r#"controller_runtime_reconcile_total{controller="baremetalhost",result="success"} 0"#,
            "metal3_reconcile_error_total 1",
        ] {
            assert!(text.lines().any(|present| present == line), "{line} is not in {text}");
        }
    }
}
