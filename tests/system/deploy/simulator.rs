//! The simulator's manifests. No kubelet runs here, so [`Pod`] does what one would.

use std::path::Path;
use std::process::Stdio;

use reqwest::Client;
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::BufReader;
use tokio::process::{Child, Command};

use crate::common::{HTPASSWD, listening_url, patience, send_signal, status};
use crate::support::*;

const TOKEN: &str = "admin-token";
const LOGIN: [(&str, &str); 2] = [("username", "zoë"), ("password", "pässword")];

/// What kustomize makes of a folder of deploy/.
struct Manifests(Vec<Value>);

impl Manifests {
    async fn of(folder: &str) -> Self {
        Self(kustomized(&Path::new(DEPLOY).join(folder)).await)
    }

    async fn apply_in(&self, namespace: &Namespace) {
        for mut manifest in self.0.clone() {
            manifest["metadata"]["namespace"] = json!(namespace.name);
            namespace.apply(manifest).await;
        }
    }

    fn only(&self, kind: &str) -> &Value {
        find(&self.0, "kind", &json!(kind))
    }

    fn template(&self) -> &Value {
        &self.only("Deployment")["spec"]["template"]
    }

    fn container(&self) -> &Value {
        &self.template()["spec"]["containers"][0]
    }

    fn port(&self, name: &Value) -> &Value {
        &find(items(&self.container()["ports"]), "name", name)["containerPort"]
    }

    /// Writes each volume below `root`. `secrets` has the data of each Secret under its name.
    fn mount(&self, root: &Path, secrets: &Value) {
        for mount in items(&self.container()["volumeMounts"]) {
            let volume = find(items(&self.template()["spec"]["volumes"]), "name", &mount["name"]);
            let files = if let Some(name) = volume["secret"]["secretName"].as_str() {
                &secrets[name]
            } else if let Some(name) = volume["configMap"].get("name") {
                assert_eq!(&self.only("ConfigMap")["metadata"]["name"], name);
                &self.only("ConfigMap")["data"]
            } else {
                &volume["emptyDir"]
            };
            let folder = root.join(text(&mount["mountPath"]).trim_start_matches('/'));
            std::fs::create_dir_all(&folder).unwrap();
            for (name, contents) in files.as_object().expect("the volume has a source") {
                std::fs::write(folder.join(name), text(contents)).unwrap();
            }
        }
    }
}

fn find<'a>(list: &'a [Value], key: &str, value: &Value) -> &'a Value {
    list.iter().find(|item| &item[key] == value).unwrap_or_else(|| panic!("no {key} is {value}"))
}

struct Pod {
    manifests: Manifests,
    root: TempDir,
}

impl Pod {
    async fn new(folder: &str, namespace: &Namespace, secrets: Value) -> Self {
        let pod = Self { manifests: Manifests::of(folder).await, root: TempDir::new().unwrap() };
        pod.manifests.apply_in(namespace).await;
        pod.manifests.mount(pod.root.path(), &secrets);
        pod
    }

    /// Runs the manifest's arguments, with its paths below `root` and its port on loopback, and
    /// returns once the probes pass.
    async fn start(&self, client: &Client) -> (Child, String) {
        let container = self.manifests.container();
        let served = &self.manifests.only("Service")["spec"]["ports"][0]["targetPort"];
        let listen = format!("--listen=0.0.0.0:{}", self.manifests.port(served));
        let mut arguments: Vec<_> = items(&container["args"]).iter().map(text).collect();
        let own = arguments.iter_mut().find(|argument| **argument == listen);
        *own.expect("it listens where the Service points") = "--listen=127.0.0.1:0";

        let root = format!("={}/", self.root.path().display());
        let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
        command.args(arguments.iter().map(|argument| argument.replace("=/", &root)));
        let mut child =
            command.env_clear().stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let url = listening_url(BufReader::new(child.stdout.as_mut().unwrap())).await;

        for probe in ["livenessProbe", "readinessProbe"].map(|it| &container[it]["httpGet"]) {
            assert_eq!(&probe["port"], served);
            let scheme = probe["scheme"].as_str().unwrap_or("HTTP").to_lowercase();
            assert!(url.starts_with(&format!("{scheme}://")), "{probe} does not fit {url}");
            assert_eq!(status(client.get(format!("{url}{}", text(&probe["path"])))).await, 200);
        }
        (child, url)
    }
}

/// Returns the name of the host's node.
async fn provision(namespace: &Namespace, ironic: &str, variables: &[(&str, &str)]) -> String {
    let _operator = Operator::start(&namespace.name, ironic, variables);
    let secret = namespace.credentials("admin", PASSWORD).await;
    let host = namespace.host(manifest("worker", &secret.name), with_image()).await;
    host.wait_until_on_and("provisioned").await;
    host.node.clone()
}

#[tokio::test]
async fn its_service_is_where_the_operators_manifests_expect_ironic() {
    Namespace::create().await;
    let manifests = Manifests::of("simulator").await;
    let service = manifests.only("Service");
    assert_eq!(service["spec"]["selector"], manifests.template()["metadata"]["labels"]);
    let [name, namespace] = ["name", "namespace"].map(|key| text(&service["metadata"][key]));
    let url = format!("http://{name}.{namespace}.svc:{}", service["spec"]["ports"][0]["port"]);
    assert_eq!(deployed(&["ConfigMap"])[0]["data"]["IRONIC_ENDPOINT"], url);
}

#[tokio::test]
async fn it_serves_an_operator_guards_its_admin_api_and_outlives_its_container() {
    let (namespace, client) = (Namespace::create().await, http_client());
    let pod = Pod::new("simulator", &namespace, json!({"pyrite-admin": {"token": TOKEN}})).await;
    let (mut container, url) = pod.start(&client).await;
    let node = provision(&namespace, &url, &RAMDISK).await;

    send_signal(&container, Signal::TERM);
    let ended = tokio::time::timeout(patience(), container.wait()).await;
    assert!(ended.expect("the simulator is still running").unwrap().success());

    let (_container, url) = pod.start(&client).await;
    let read = || client.get(format!("{url}/admin/nodes/{node}"));
    assert_eq!(status(read()).await, 401);
    let node = json_if_found(read().bearer_auth(TOKEN)).await.expect("the node is still there");
    assert_eq!(node["provision_state"], "active");
}

#[tokio::test]
async fn the_secured_one_serves_only_an_operator_that_logs_in() {
    let (namespace, authority) = (Namespace::create().await, Authority::new());
    let (issued, ca) = (authority.issue("127.0.0.1"), authority.certificate().pem());
    let secrets = json!({
        "pyrite-admin": {"token": TOKEN},
        "ironic-cert": {"tls.crt": issued.certificate.pem(), "tls.key": issued.key.serialize_pem()},
        "ironic-htpasswd": {"htpasswd": HTPASSWD},
    });
    let client = Client::builder().no_proxy().tls_certs_only([authority.root()]).build().unwrap();
    let pod = Pod::new("simulator-secured", &namespace, secrets).await;
    let (_container, url) = pod.start(&client).await;
    assert_eq!(status(client.get(format!("{url}/v1/nodes"))).await, 401);

    let folder = TempDir::new().unwrap();
    let ca_file = folder.path().join("ca.crt");
    replace_file(&ca_file, &ca);
    for (name, contents) in LOGIN {
        replace_file(&folder.path().join("ironic").join(name), contents);
    }
    let access = [
        ("METAL3_AUTH_ROOT_DIR", folder.path().to_str().unwrap()),
        ("IRONIC_CACERT_FILE", ca_file.to_str().unwrap()),
    ];
    provision(&namespace, &url, &[&RAMDISK[..], &access].concat()).await;
}
