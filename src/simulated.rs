//! The operator on a simulator in the same process.

use std::time::Duration;

use anyhow::{Context, bail};
use axum::body::{Body, Bytes, to_bytes};
use axum::http::{Method, Request, Response};
use kube::ResourceExt;
use kube::api::{DynamicObject, ListParams};
use pyrite_operator::seam::{Key, Kind};
use pyrite_provisioner::Transport;
use pyrite_simulator::Simulator;
use serde_json::Value;
use tower::{BoxError, ServiceExt};
use uuid::Uuid;

/// How the UUIDs of its nodes begin. A host stores its node's, and so shows what it has met.
const SIMULATED: [u8; 6] = [0xf0, 0x01, 0x59, 0x01, 0xd0, 0x00];

/// It needs no login, whatever the simulator's listener asks for.
pub fn transport(simulator: &Simulator, timeout: Duration) -> Transport {
    let router = simulator.router();
    Transport::new(tower::service_fn(move |request| {
        let router = router.clone();
        let exchange = async move {
            let (head, body) = router.oneshot(marked(request)?.map(Body::from)).await?.into_parts();
            Ok::<_, BoxError>(Response::from_parts(head, to_bytes(body, usize::MAX).await?))
        };
        async move { tokio::time::timeout(timeout, exchange).await? }
    }))
}

/// Gives a new node a UUID of ours.
fn marked(mut request: Request<Bytes>) -> Result<Request<Bytes>, BoxError> {
    if request.method() == Method::POST && request.uri().path() == "/v1/nodes" {
        let mut bytes = [0; 16];
        aws_lc_rs::rand::fill(&mut bytes)?;
        bytes[..SIMULATED.len()].copy_from_slice(&SIMULATED);
        let mut node: Value = serde_json::from_slice(request.body())?;
        node["uuid"] = uuid::Builder::from_random_bytes(bytes).into_uuid().to_string().into();
        *request.body_mut() = node.to_string().into();
    }
    Ok(request)
}

/// In every namespace. A cluster without the CRD has none.
pub async fn all_hosts(client: &kube::Client) -> anyhow::Result<Vec<DynamicObject>> {
    hosts_in(client, None).await
}

async fn hosts_in(
    client: &kube::Client,
    namespace: Option<&str>,
) -> anyhow::Result<Vec<DynamicObject>> {
    match Kind::HOST.api(client.clone(), namespace).list(&ListParams::default()).await {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(Vec::new()),
        listed => Ok(listed.context("cannot list the cluster's hosts")?.items),
    }
}

/// On a simulator, a real host would lose its node's ID, and could be deleted with its disk unerased.
pub async fn refuse_real_hosts(client: &kube::Client, namespaces: &[String]) -> anyhow::Result<()> {
    let named = namespaces.iter().map(|it| Some(it.as_str()));
    for namespace in named.chain(namespaces.is_empty().then_some(None)) {
        for host in hosts_in(client, namespace).await? {
            // The fixture of baremetal-operator stores an ID that is no UUID.
            let node = host.data["status"]["provisioning"]["ID"].as_str();
            let node = node.and_then(|it| Uuid::try_parse(it).ok());
            if let Some(node) = node.filter(|it| !it.as_bytes().starts_with(&SIMULATED)) {
                let name = Key::new(host.namespace().unwrap_or_default(), host.name_any());
                bail!("the host {name} has the node {node} in an Ironic, which may be a real one");
            }
        }
    }
    Ok(())
}
