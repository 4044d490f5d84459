//! One story's share of real Ironic: a namespace, and an operator started as Metal3 starts it.

use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::{RwLock, RwLockReadGuard};

use super::Machine;
use crate::support::*;

/// Every story shares this, but for the moment in which one takes the database away.
static DATABASE: RwLock<()> = RwLock::const_new(());

/// So that a busy machine does not lose it.
const LONG_LEASE: [(&str, &str); 2] =
    [("LEASE_DURATION_SECONDS", "120"), ("RENEW_DEADLINE_SECONDS", "100")];

/// The URLs and machines that `tests/run` has set up.
pub fn rig() -> &'static Value {
    static RIG: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_slice(&std::fs::read(component("PYRITE_TEST_IRONIC")).unwrap()).unwrap()
    });
    &RIG
}

pub struct Site {
    pub operator: Operator,
    pub tap: Tap,
    pub namespace: Namespace,
    folder: TempDir,
    database: Option<RwLockReadGuard<'static, ()>>,
}

impl Site {
    pub async fn start() -> Self {
        Self::with(&LONG_LEASE).await
    }

    pub async fn with(variables: &[(&str, &str)]) -> Self {
        let database = Some(DATABASE.read().await);
        let namespace = Namespace::create().await;
        namespace.allow_a_lease().await;
        let (tap, folder) = (Tap::start(text(&rig()["ironic_url"])).await, TempDir::new().unwrap());
        let mut command = pod("first", &folder, &namespace, &tap.url);
        command.envs(variables.iter().copied());
        Self { operator: Operator::spawn(command), tap, namespace, folder, database }
    }

    /// Stops the operator, which hands its lease back, and starts another.
    pub async fn restart_with(&mut self, variables: &[(&str, &str)]) {
        self.operator.terminate();
        self.operator.exit_code().await;
        let mut command = pod("second", &self.folder, &self.namespace, &self.tap.url);
        command.envs(LONG_LEASE).envs(variables.iter().copied());
        self.operator = Operator::spawn(command);
    }

    pub fn second_operator(&self) -> Operator {
        Operator::spawn(pod("second", &self.folder, &self.namespace, &self.tap.url))
    }

    /// As its operator is started, but for another Ironic.
    pub fn command(&self, ironic: &str) -> Command {
        pod("third", &self.folder, &self.namespace, ironic)
    }

    /// A host for the machine, not to be inspected unless the merge patch `spec` says so.
    pub async fn host(&self, machine: &Machine, scheme: &str, spec: Value) -> Host {
        let facts = machine.facts;
        let secret = self.namespace.credentials(text(&facts["username"]), text(&facts["password"]));
        let address = format!("{scheme}+{}", text(&facts["redfish_url"]));
        let manifest = json!({
            "metadata": {"name": facts["name"]},
            "spec": {
                "online": true,
                "inspectionMode": "disabled",
                "bootMACAddress": facts["mac"],
                "bmc": {"address": address, "credentialsName": secret.await.name},
            },
        });
        self.namespace.host(manifest, json!({"spec": spec})).await
    }

    pub async fn provisioned_host(&self, machine: &Machine, scheme: &str) -> Host {
        let host = self.host(machine, scheme, json!({"image": Self::image()})).await;
        host.wait_until_on_and("provisioned").await;
        host
    }

    pub fn image() -> Value {
        let (url, checksum) = (&rig()["image_url"], &rig()["image_sha256"]);
        json!({"url": url, "format": "raw", "checksum": checksum, "checksumType": "sha256"})
    }

    pub async fn node(&self, host: &Host) -> Option<Value> {
        self.read(host, "").await
    }

    /// Reads the host's node, or what is below it.
    pub async fn read(&self, host: &Host, route: &str) -> Option<Value> {
        let url = format!("{}/v1/nodes/{}{route}", text(&rig()["ironic_url"]), host.node);
        json_if_found(http_client().get(url).header("X-OpenStack-Ironic-API-Version", "latest"))
            .await
    }

    /// Below a node, Ironic finds them only by its UUID.
    pub async fn ports(&self, host: &Host) -> Value {
        let url = format!("{}/v1/ports?node={}", text(&rig()["ironic_url"]), host.node);
        let request = http_client().get(url).header("X-OpenStack-Ironic-API-Version", "latest");
        json_if_found(request).await.unwrap()
    }

    /// Waits for the other stories to end, then kills Ironic and starts it with no nodes.
    pub async fn lose_database(&mut self) {
        self.database = None;
        let alone = DATABASE.write().await;
        let reply = http_client().post(text(&rig()["lose_database_url"])).send().await;
        reply.unwrap().error_for_status().unwrap();
        self.database = Some(alone.downgrade());
    }
}

fn pod(name: &str, folder: &TempDir, namespace: &Namespace, ironic: &str) -> Command {
    let mut command = Operator::metal3_command(folder.path(), &namespace.name, ironic);
    command.env("POD_NAME", name);
    for key in ["deploy_kernel_url", "deploy_ramdisk_url", "deploy_iso_url"] {
        command.env(key.to_uppercase(), text(&rig()[key]));
    }
    command
}
