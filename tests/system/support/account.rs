//! What deploy/ installs, and the service account that every operator in these tests runs as.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use kube::Client;
use serde_json::{Value, json};
use tokio::process::Command;

use super::object::apply;
use super::{component, text};

pub const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy");
pub const HOME: &str = "baremetal-operator-system";
const ACCOUNT: &str = "baremetal-operator-controller-manager";

struct Installed {
    manifests: Vec<Value>,
    kubeconfig: PathBuf,
}

static INSTALLED: OnceLock<Installed> = OnceLock::new();

fn installed() -> &'static Installed {
    INSTALLED.get().expect("a namespace is created first")
}

pub(super) fn kubeconfig() -> &'static Path {
    &installed().kubeconfig
}

/// What kustomize makes of deploy/.
pub fn deployed(kinds: &[&str]) -> Vec<Value> {
    let wanted = |manifest: &&Value| kinds.contains(&text(&manifest["kind"]));
    installed().manifests.iter().filter(wanted).cloned().collect()
}

/// A program of Kubernetes itself.
pub fn kube_program(name: &str) -> Command {
    let mut command = Command::new(Path::new(&component("PYRITE_TEST_KUBE_PROGRAMS")).join(name));
    command.env_clear().kill_on_drop(true);
    command
}

pub async fn kustomized(folder: &Path) -> Vec<Value> {
    let output = kube_program("kubectl").arg("kustomize").arg(folder).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_saphyr::from_multiple(str::from_utf8(&output.stdout).unwrap()).unwrap()
}

/// Applies all but the CRDs, cert-manager's objects, and the webhook, which has no pod to call.
pub(super) async fn install(client: &Client) {
    let manifests = kustomized(Path::new(DEPLOY)).await;
    let left_out =
        ["CustomResourceDefinition", "Certificate", "Issuer", "ValidatingWebhookConfiguration"];
    for manifest in manifests.iter().filter(|it| !left_out.contains(&text(&it["kind"]))) {
        apply(client, manifest.clone()).await;
    }

    let admin = PathBuf::from(component("PYRITE_TEST_KUBECONFIG"));
    let mut config: Value = serde_json::from_slice(&std::fs::read(&admin).unwrap()).unwrap();
    config["users"][0]["user"]["token"] = token(client, HOME, ACCOUNT).await.into();
    let kubeconfig = admin.with_file_name("operator-kubeconfig");
    std::fs::write(&kubeconfig, config.to_string()).unwrap();
    assert!(INSTALLED.set(Installed { manifests, kubeconfig }).is_ok());
}

pub(super) async fn token(client: &Client, namespace: &str, account: &str) -> String {
    let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
    let body = json!({"spec": {"expirationSeconds": 86_400}}).to_string().into_bytes();
    let request = axum::http::Request::post(path).header("content-type", "application/json");
    let reply: Value = client.request(request.body(body).unwrap()).await.unwrap();
    text(&reply["status"]["token"]).to_owned()
}
