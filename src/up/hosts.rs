//! The hosts that `pyrite up` makes: their manifests, and their way to `available`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use kube::Client;
use kube::api::PostParams;
use pyrite_api_spec::admin::{BmcSpec, Config};
use pyrite_operator::seam::{Cluster, Key, Kind, Selection, WatchEvent};
use pyrite_simulator::Simulator;
use serde_json::{Value, json};

use crate::cluster::removal::{AT_ONCE, MAKER};

/// How long no host may change. BMO polls an inspection every 15 seconds.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Hosts {
    namespace: String,
    /// The boot MAC and the BMC of each, by its name.
    servers: BTreeMap<String, (Option<String>, BmcSpec)>,
}

impl Hosts {
    /// `count` hosts on generated servers, and one for each server that the lab declares.
    pub fn plan(
        namespace: &str,
        count: u16,
        lab: &Config,
        simulator: &Simulator,
    ) -> anyhow::Result<Self> {
        let generated = (0..count).map(|number| {
            let [high, low] = number.to_be_bytes();
            let address =
                format!("redfish-virtualmedia://host-{number}.bmc.test/redfish/v1/Systems/1");
            let bmc = BmcSpec { address: Some(address), ..BmcSpec::default() };
            (format!("host-{number}"), (Some(format!("02:70:79:00:{high:02x}:{low:02x}")), bmc))
        });
        let mut servers: BTreeMap<_, _> = generated.collect();
        for declared in &lab.servers {
            let address = declared.bmc.address.as_deref().unwrap_or_default();
            let server = simulator.server_at(address).context("a server has no bmc.address")?;
            let name = server.id.to_lowercase().replace(['_', '~'], "-");
            let bmc =
                BmcSpec { address: Some(as_a_host_names_it(address)), ..declared.bmc.clone() };
            let mac = server
                .nics
                .iter()
                .find(|nic| nic.mac.split(':').count() == 6)
                .map(|nic| nic.mac.clone());
            let is_new = servers.insert(name.clone(), (mac, bmc)).is_none();
            ensure!(is_new, "two hosts would be named {name}; give the server another id");
        }
        Ok(Self { namespace: namespace.into(), servers })
    }

    pub async fn create(&self, client: &Client) -> anyhow::Result<()> {
        let create = async |kind: Kind, name: &str, mut object: Value| {
            (object["apiVersion"], object["kind"]) = (kind.api_version.into(), kind.name.into());
            object["metadata"] =
                json!({"name": name, "labels": {MAKER: std::process::id().to_string()}});
            let namespace = (kind != Kind::NAMESPACE).then_some(self.namespace.as_str());
            let (api, object) =
                (kind.api(client.clone(), namespace), serde_json::from_value(object)?);
            match api.create(&PostParams::default(), &object).await {
                Err(kube::Error::Api(status)) if kind == Kind::NAMESPACE && status.code == 409 => {
                    Ok(())
                }
                made => made
                    .map(drop)
                    .with_context(|| format!("cannot create the {} {name}", kind.name)),
            }
        };
        create(Kind::NAMESPACE, &self.namespace, json!({})).await?;
        let each = async |(name, (mac, bmc)): (&String, &(Option<String>, BmcSpec))| {
            let (username, password) = (bmc.username.as_deref(), bmc.password.as_deref());
            let login = json!({"username": username.unwrap_or("admin"), "password": password.unwrap_or("password")});
            create(Kind::SECRET, &secret_of(name), json!({"stringData": login})).await?;
            let bmc = json!({"address": bmc.address, "credentialsName": secret_of(name)});
            let spec = json!({"online": true, "bootMACAddress": mac, "bmc": bmc});
            create(Kind::HOST, name, json!({"spec": spec})).await
        };
        stream::iter(&self.servers).map(Ok).try_for_each_concurrent(AT_ONCE, each).await
    }

    /// A host that reports an error counts too: a lab may have broken its server on purpose.
    pub async fn until_available(&self, cluster: &impl Cluster) -> anyhow::Result<()> {
        let mut selection = Selection::all(Kind::HOST);
        selection.namespace = Some(self.namespace.clone());
        let mut events = cluster.watch(selection);
        let mut states: BTreeMap<_, _> =
            self.servers.keys().map(|name| (name.clone(), String::new())).collect();
        while let Some((name, state)) = states.first_key_value() {
            let hosts = match tokio::time::timeout(PATIENCE, events.next()).await.ok().flatten() {
                Some(WatchEvent::Listed(hosts)) => hosts,
                Some(WatchEvent::Applied(host)) => vec![host],
                Some(_) => continue,
                None if state.is_empty() => {
                    bail!("the operator has not taken up the host {name} in {PATIENCE:?}")
                }
                None => bail!("the host {name} has stood still in `{state}` for {PATIENCE:?}"),
            };
            for host in hosts {
                let (name, status) = (Key::of(&host).name, &host["status"]);
                let Some(state) = states.get_mut(&name) else { continue };
                *state = status["provisioning"]["state"].as_str().unwrap_or_default().into();
                let error = status["errorMessage"].as_str().filter(|it| !it.is_empty());
                if let Some(error) = error {
                    tracing::warn!("the host {name} is not available: {error}");
                }
                if error.is_some() || state == "available" {
                    states.remove(&name);
                }
            }
        }
        Ok(())
    }
}

fn secret_of(host: &str) -> String {
    format!("{host}-bmc")
}

/// A lab also takes a Redfish address as a plain URL, or with no scheme.
fn as_a_host_names_it(address: &str) -> String {
    match address.split_once("://") {
        Some(("http" | "https", _)) => format!("redfish+{address}"),
        None if address.trim_end_matches('/').contains('/') => format!("redfish://{address}"),
        _ => address.into(),
    }
}
