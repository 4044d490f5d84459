//! The operator's flags and variables. Those that baremetal-operator has keep its names.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use pyrite_operator::Settings;
use pyrite_provisioner::PersistentBoot;

use super::go_syntax::{Switch, boolean, duration};

#[derive(clap::Args)]
pub struct Args {
    /// The namespaces to manage, separated by commas [default: all]
    #[arg(long, env = "WATCH_NAMESPACE", value_delimiter = ',', value_parser = namespace)]
    #[arg(action = clap::ArgAction::Set)]
    pub namespace: Vec<String>,
    /// The cluster to manage [default: KUBECONFIG, or the one that this runs in]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// Requests a second to the API server; 0 means no limit
    #[arg(long, default_value_t = 20.0, value_parser = rate, allow_negative_numbers = true)]
    pub kube_api_qps: f64,
    /// Requests that may exceed that rate at once
    #[arg(long, default_value_t = 30)]
    pub kube_api_burst: u32,
    /// Log every write to Ironic or Kubernetes instead of making it, and take no lease
    #[arg(long, switch = (), value_parser = boolean)]
    pub dry_run: bool,
    /// With --dry-run: look at every host, print the plan, and end; with 1 if it is harmful
    #[arg(long, switch = (), value_parser = boolean)]
    pub once: bool,
    /// Log text in place of JSON, and each write to Ironic too unless RUST_LOG is set
    #[arg(long, switch = (), value_parser = boolean)]
    pub dev: bool,
    #[command(flatten)]
    pub ironic: Ironic,
    #[command(flatten)]
    pub hosts: Hosts,
    #[command(flatten)]
    pub shard: Shard,
    #[command(flatten)]
    pub agent: super::agent::Flags,
    #[command(flatten)]
    pub switches: super::switches::Flags,
    #[command(flatten)]
    pub leader: Leader,
    #[command(flatten)]
    pub listeners: super::listeners::Flags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ironic")]
pub struct Ironic {
    /// `fixture` stands a simulator in this process in for Ironic
    #[arg(long, default_value = "ironic")]
    pub provisioner: Provisioner,
    /// Ironic's URL, with or without /v1/
    #[arg(long, env = "IRONIC_ENDPOINT", value_name = "URL", hide_env_values = true)]
    #[arg(required_unless_present_any = ["ironic_name", "provisioner"])]
    pub ironic_endpoint: Option<String>,
    /// An Ironic resource that gives the URL, the login and the CA instead
    #[arg(long, env = "IRONIC_NAME", value_name = "NAME", value_parser = name)]
    pub ironic_name: Option<String>,
    /// Where that resource is [default: the pod's namespace, or the one that is managed]
    #[arg(long, env = "IRONIC_NAMESPACE", value_name = "NAME", value_parser = namespace)]
    pub ironic_namespace: Option<String>,
    /// How long to go by that resource before reading it again
    #[arg(long, env = "IRONIC_CLIENT_CACHE_TTL", default_value = "5s", value_parser = duration)]
    pub ironic_client_cache_ttl: Duration,
    #[command(flatten)]
    pub login: IronicLogin,
    /// Where a BMC on IPv6 fetches virtual media from
    #[arg(long, env = "IRONIC_EXTERNAL_URL_V6", value_name = "URL")]
    pub ironic_external_url_v6: Option<String>,
}

#[derive(clap::Args)]
pub struct IronicLogin {
    /// How long to wait for an answer
    #[arg(long, env = "IRONIC_CLIENT_TIMEOUT", default_value = "30s", value_parser = timeout)]
    pub ironic_client_timeout: Duration,
    /// Holds ironic/username and ironic/password, if Ironic wants a login
    #[arg(long, env = "METAL3_AUTH_ROOT_DIR", default_value = "/opt/metal3/auth")]
    pub auth_root_dir: PathBuf,
    /// The certificates to trust; the system's if the file is absent
    #[arg(long, env = "IRONIC_CACERT_FILE", default_value = "/opt/metal3/certs/ca/tls.crt")]
    pub ironic_cacert_file: PathBuf,
    /// The certificate to show, if the file exists
    #[arg(long, env = "IRONIC_CLIENT_CERT_FILE")]
    #[arg(default_value = "/opt/metal3/certs/client/tls.crt")]
    pub ironic_client_cert_file: PathBuf,
    /// Its key
    #[arg(long, env = "IRONIC_CLIENT_PRIVATE_KEY_FILE")]
    #[arg(default_value = "/opt/metal3/certs/client/tls.key")]
    pub ironic_client_private_key_file: PathBuf,
    /// Accept any certificate from Ironic
    #[arg(long, env = "IRONIC_INSECURE", switch = ())]
    pub ironic_insecure: String,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Provisioner {
    Ironic,
    Fixture,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Hosts")]
pub struct Hosts {
    /// How many network-booted hosts may be inspected, cleaned or deployed at once
    #[arg(long, env = "PROVISIONING_LIMIT", default_value_t = Settings::default().provisioning_limit)]
    pub provisioning_limit: NonZeroUsize,
    /// How often to try one image on a host; 0 means for ever
    #[arg(long, default_value_t = Settings::default().max_provisioning_retries)]
    pub max_provisioning_retries: u32,
    /// How many hosts to work on at once; 0 means BMO_CONCURRENCY, or else 16
    #[arg(long, default_value_t = 0)]
    pub controller_concurrency: usize,
    /// Bind HostClaims to hosts
    #[arg(long, switch = (), value_parser = boolean)]
    pub hostclaims: bool,
    /// Manage pools of hosts: Machines, MachineSets and MachineDeployments
    #[arg(long, switch = (), value_parser = boolean)]
    pub enable_machines: bool,
    /// Whether the boot device of a live ISO is set for good: Default, Always or Never
    #[arg(long, env = "LIVE_ISO_FORCE_PERSISTENT_BOOT_DEVICE", value_name = "WHEN")]
    #[arg(value_parser = persistent_boot)]
    pub live_iso_force_persistent_boot_device: Option<PersistentBoot>,
    /// The same, for an image that is written to disk
    #[arg(long, env = "DIRECT_DEPLOY_FORCE_PERSISTENT_BOOT_DEVICE", value_name = "WHEN")]
    #[arg(value_parser = persistent_boot)]
    pub direct_deploy_force_persistent_boot_device: Option<PersistentBoot>,
    /// Refuse hosts that boot from the network
    #[arg(long, env = "PROVISIONING_NETWORK_DISABLED", switch = ())]
    pub provisioning_network_disabled: String,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sharing a fleet")]
pub struct Shard {
    /// Manage only the hosts whose label pyrite.dev/owner has this value
    #[arg(long, env = "PYRITE_SHARD", value_name = "NAME")]
    pub shard: Option<String>,
    /// The hosts that the shard claims and keeps, as in `rack in (1,2),!spare` [default: all]
    #[arg(long, env = "PYRITE_HOST_SELECTOR", value_name = "SELECTOR")]
    pub host_selector: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Leader election")]
pub struct Leader {
    /// Manage hosts only while holding the lease baremetal-operator, or that of the shard
    #[arg(long, switch = (), value_parser = boolean)]
    pub enable_leader_election: bool,
    /// Where the lease is [default: the one namespace that is managed, or the service account's]
    #[arg(long, env = "POD_NAMESPACE", value_name = "NAME", value_parser = namespace)]
    pub pod_namespace: Option<String>,
    /// How long others wait for a leader that has gone silent
    #[arg(long, env = "LEASE_DURATION_SECONDS", default_value_t = 15)]
    pub lease_duration_seconds: u16,
    /// How long a leader goes on without renewing the lease
    #[arg(long, env = "RENEW_DEADLINE_SECONDS", default_value_t = 10)]
    pub renew_deadline_seconds: u16,
    /// How often the lease is renewed, or asked for
    #[arg(long, env = "RETRY_PERIOD_SECONDS", default_value_t = 2)]
    pub retry_period_seconds: u16,
}

pub fn name(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    let valid = text.chars().all(allowed) && !text.starts_with(['-', '.']);
    valid.then(|| text.into()).ok_or("it is not the name of a Kubernetes object")
}

pub fn namespace(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let valid = name.bytes().all(allowed);
    valid.then(|| name.to_owned()).ok_or("it can have only lower-case letters, digits and dashes")
}

/// A negative rate is how Go is told that there is no limit.
fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate: &f64| rate.is_finite());
    rate.map(|rate| rate.max(0.0)).ok_or("give a number")
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|time| !time.is_zero()).ok_or("it must be longer than 0")
}

fn persistent_boot(text: &str) -> Result<PersistentBoot, &'static str> {
    text.parse().map_err(|_| "give Default, Always or Never")
}
