//! What the stories are written with. Nothing here sleeps: every wait ends on a condition.

mod account;
mod api_server;
mod cluster_run;
mod definitions;
mod front;
mod host;
mod namespace;
mod object;
mod pki;
mod process;
mod scraper;
mod simulator;
mod tap;

use serde_json::{Value, json};
use tokio::process::Command;

pub use self::account::{DEPLOY, HOME, deployed, kube_program, kustomized};
pub use self::api_server::{Account, kubeconfig_with};
pub use self::cluster_run::ClusterRun;
pub use self::definitions::Definitions;
pub use self::front::{Front, Secured};
pub use self::host::{DETACHED, FORCE_DELETE, Host, PAUSED, REBOOT};
pub use self::namespace::Namespace;
pub use self::object::*;
pub use self::pki::replace_file;
pub use self::process::{Log, Operator, pyrite};
pub use self::scraper::{lab_with_metrics, trusting_client};
pub use self::simulator::Simulator;
pub use self::tap::Tap;
use crate::common::patience;
pub use crate::common::{Authority, Issued, eventually};

pub const IMAGE_URL: &str = "http://images.test/os.qcow2";
pub const PASSWORD: &str = "correct-horse-battery";
/// The verbs that take a new host to `provisioned`.
pub const PROVISIONING_VERBS: [&str; 4] = ["manage", "inspect", "provide", "active"];
pub const RAMDISK: [(&str, &str); 3] = [
    ("DEPLOY_KERNEL_URL", "http://images.test/agent.kernel"),
    ("DEPLOY_RAMDISK_URL", "http://images.test/agent.initramfs"),
    ("DEPLOY_ISO_URL", "http://images.test/agent.iso"),
];

/// A namespace with a simulator and an operator of its own.
pub struct Lab {
    pub operator: Operator,
    pub simulator: Simulator,
    pub namespace: Namespace,
}

impl Lab {
    pub async fn start() -> Self {
        Self::with(&["--timing", "instant"]).await
    }

    /// All but the operator, for tests that start their own.
    pub async fn parts() -> (Namespace, Simulator) {
        (Namespace::create().await, Simulator::start(&["--timing", "instant"]).await)
    }

    /// `configure` adds flags and variables to [`Operator::command`], which has no [`RAMDISK`].
    pub async fn with_operator(configure: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let (namespace, simulator) = Self::parts().await;
        let mut command = Operator::command(&namespace.name, &simulator.url);
        configure(&mut command);
        Self { operator: Operator::spawn(command), simulator, namespace }
    }

    pub async fn with(simulator_flags: &[&str]) -> Self {
        let namespace = Namespace::create().await;
        Self::watching(&namespace.name.clone(), namespace, simulator_flags).await
    }

    /// The operator watches the namespace `watched`, or all of them if that is empty.
    pub async fn watching(watched: &str, namespace: Namespace, simulator_flags: &[&str]) -> Self {
        let simulator = Simulator::start(simulator_flags).await;
        let operator = Operator::start(watched, &simulator.url, &RAMDISK);
        Self { operator, simulator, namespace }
    }

    /// Creates a host with good credentials. `changes` is a merge patch of its manifest.
    pub async fn host(&self, name: &str, changes: Value) -> Host {
        let secret = self.namespace.credentials("admin", PASSWORD).await;
        self.namespace.host(manifest(name, &secret.name), changes).await
    }

    /// Creates a host, and returns once it is available and on.
    pub async fn available_host(&self, name: &str) -> Host {
        let host = self.host(name, json!({})).await;
        host.wait_until_on_and("available").await;
        host
    }

    /// Creates a host, and returns once it is running [`IMAGE_URL`].
    pub async fn provisioned_host(&self, name: &str) -> Host {
        let host = self.host(name, with_image()).await;
        host.wait_until_on_and("provisioned").await;
        host
    }
}

/// An online host that boots by iPXE. The name decides its BMC and MAC.
pub fn manifest(name: &str, credentials: &str) -> Value {
    let hash = name.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte));
    let [a, b, c, d] = hash.to_be_bytes();
    json!({
        "metadata": {"name": name},
        "spec": {
            "online": true,
            "bootMACAddress": format!("02:00:{a:02x}:{b:02x}:{c:02x}:{d:02x}"),
            "bmc": {"address": bmc_address(name), "credentialsName": credentials},
        },
    })
}

pub fn bmc_address(host: &str) -> String {
    format!("redfish://{host}.bmc.test/redfish/v1/Systems/1")
}

pub fn with_image() -> Value {
    json!({"spec": {"image": {"url": IMAGE_URL, "checksum": "http://images.test/os.sha256"}}})
}

/// Where `tests/run` has put a component.
pub fn component(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; use tests/run"))
}

pub fn http_client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

pub async fn json_if_found(request: reqwest::RequestBuilder) -> Option<Value> {
    let reply = request.send().await.unwrap();
    match reply.status() {
        reqwest::StatusCode::NOT_FOUND => None,
        _ => Some(reply.error_for_status().unwrap().json().await.unwrap()),
    }
}

/// The items of a JSON array, which Kubernetes leaves out when it is empty.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

#[track_caller]
pub fn assert_contains(whole: &Value, part: Value) {
    assert!(contains(whole, &part), "expected {part:#}\nwithin {whole:#}");
}
