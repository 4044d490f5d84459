//! `pyrite operator`. Flags and variables have baremetal-operator's names.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use pyrite_api_spec::admin::Span;
use pyrite_operator::seam::{KubeCluster, RateLimit, SystemClock};
use pyrite_operator::{Environment, Settings};
use pyrite_provisioner::http_transport;
use tokio::net::TcpListener;

use crate::Failure;

const OFF: &str = "0";

#[derive(clap::Args)]
pub struct Args {
    /// Ironic's URL, with or without /v1/
    #[arg(long, env = "IRONIC_ENDPOINT", value_name = "URL", hide_env_values = true)]
    ironic_endpoint: String,
    /// How long to wait for an answer from Ironic
    #[arg(long, env = "IRONIC_CLIENT_TIMEOUT", default_value = "30s")]
    ironic_client_timeout: Span,
    /// The namespaces to manage, separated by commas [default: all]
    #[arg(long, env = "WATCH_NAMESPACE", value_delimiter = ',', value_parser = namespace)]
    namespace: Vec<String>,
    /// How many network-booted hosts may be inspected, cleaned or deployed at once
    #[arg(long, env = "PROVISIONING_LIMIT", default_value_t = Settings::default().provisioning_limit)]
    provisioning_limit: NonZeroUsize,
    /// How often to try one image on a host; 0 means for ever
    #[arg(long, default_value_t = Settings::default().max_provisioning_retries)]
    max_provisioning_retries: u32,
    /// How many hosts to work on at once
    #[arg(long, env = "BMO_CONCURRENCY", default_value_t = Settings::default().concurrency)]
    controller_concurrency: NonZeroUsize,
    /// The agent's kernel
    #[arg(
        long,
        env = "DEPLOY_KERNEL_URL",
        value_name = "URL",
        default_value = "",
        hide_default_value = true
    )]
    deploy_kernel_url: String,
    /// The agent's initial RAM disk
    #[arg(
        long,
        env = "DEPLOY_RAMDISK_URL",
        value_name = "URL",
        default_value = "",
        hide_default_value = true
    )]
    deploy_ramdisk_url: String,
    /// The agent's ISO, for hosts that can boot one
    #[arg(
        long,
        env = "DEPLOY_ISO_URL",
        value_name = "URL",
        default_value = "",
        hide_default_value = true
    )]
    deploy_iso_url: String,
    /// Requests a second to the API server; 0 means no limit
    #[arg(long, default_value_t = 20.0, value_parser = rate)]
    kube_api_qps: f64,
    /// Requests that may exceed that rate at once
    #[arg(long, default_value_t = 30)]
    kube_api_burst: u32,
    /// Where to serve /healthz and /readyz; 0 turns that off
    #[arg(long, default_value = ":9440", value_name = "[HOST]:PORT")]
    health_addr: String,
    /// Metrics are not served yet; any value but 0 gets a warning
    #[arg(long, default_value = ":8443", value_name = "[HOST]:PORT")]
    metrics_addr: String,
    /// Webhooks are not served yet; any value but 0 gets a warning
    #[arg(long, default_value_t = 9443, value_name = "PORT")]
    webhook_port: u16,
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let stop = crate::stop_signal()?;
    let settings = args.settings().map_err(Failure::Usage)?;
    let environment = args.environment().await.map_err(Failure::Usage)?;
    for (name, asked) in
        [("metrics", args.metrics_addr != OFF), ("webhooks", args.webhook_port != 0)]
    {
        if asked {
            tracing::warn!("{name} are off: pyrite does not serve them yet");
        }
    }
    if args.health_addr != OFF {
        tokio::spawn(pyrite_operator::serve_health(
            args.health_listener().await.map_err(Failure::Usage)?,
        ));
    }
    tokio::select! {
        never = pyrite_operator::run(environment, settings) => match never {},
        () = stop => Ok(()),
    }
}

impl Args {
    fn settings(&self) -> anyhow::Result<Settings> {
        let given = |url: &String| Some(url.clone()).filter(|url| !url.is_empty());
        let mut settings = Settings::default();
        settings.namespaces = self.namespace.iter().filter_map(given).collect();
        settings.namespaces.sort();
        settings.namespaces.dedup();
        settings.concurrency = self.controller_concurrency;
        settings.provisioning_limit = self.provisioning_limit;
        settings.max_provisioning_retries = self.max_provisioning_retries;
        settings.ramdisk.iso = given(&self.deploy_iso_url);
        settings.ramdisk.kernel_and_initrd =
            match (given(&self.deploy_kernel_url), given(&self.deploy_ramdisk_url)) {
                (Some(kernel), Some(initrd)) => Some((kernel, initrd)),
                (None, None) => None,
                _ => {
                    return Err(anyhow!(
                        "set both DEPLOY_KERNEL_URL and DEPLOY_RAMDISK_URL, or neither"
                    ));
                }
            };
        Ok(settings)
    }

    async fn environment(&self) -> anyhow::Result<Environment> {
        let ironic = http_transport(&self.ironic_endpoint, self.ironic_client_timeout.0)
            .context("--ironic-endpoint")?;
        let cluster = cluster(RateLimit::new(self.kube_api_qps, self.kube_api_burst)).await?;
        Ok(Environment { cluster: Arc::new(cluster), ironic, clock: Arc::new(SystemClock) })
    }

    async fn health_listener(&self) -> anyhow::Result<TcpListener> {
        let address = &self.health_addr;
        let listener = match address.strip_prefix(':').and_then(|port| port.parse::<u16>().ok()) {
            Some(port) => match TcpListener::bind(("::", port)).await {
                Err(_) => TcpListener::bind(("0.0.0.0", port)).await,
                both_families => both_families,
            },
            None => TcpListener::bind(address).await,
        };
        listener.with_context(|| {
            format!("--health-addr: cannot listen on {address}; choose another, or 0 for none")
        })
    }
}

/// The cluster in KUBECONFIG, or the one that this process runs in.
async fn cluster(limit: Option<RateLimit>) -> anyhow::Result<KubeCluster> {
    let config = kube::Config::infer().await;
    let config =
        config.map_err(|error| anyhow!("no cluster to talk to; set KUBECONFIG ({error})"))?;
    KubeCluster::new(config, limit).context("the kubeconfig is not usable")
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let valid =
        name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    valid
        .then(|| name.to_owned())
        .ok_or("a namespace has only lower-case letters, digits and dashes")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate: &f64| rate.is_finite() && *rate >= 0.0)
        .ok_or("give a number, 0 or more")
}
