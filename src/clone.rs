//! `pyrite clone`: reading all that another Ironic knows of its fleet.

mod lab;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use pyrite_provisioner::{Client, Error};
use pyrite_scenario::printable;
use pyrite_simulator::{Simulator, parse_config};
use serde_json::{Map, Value};
use uuid::Uuid;

use self::lab::{Lab, Original};
use crate::Failure::{self, Run, Usage};
use crate::operator::IronicLogin;

type Fields = Map<String, Value>;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pyrite clone https://ironic.example:6385 > fleet.yaml
  pyrite sim --config fleet.yaml")]
pub struct Args {
    /// Ironic's URL, with or without /v1/
    url: String,
    /// How many nodes to read at once
    #[arg(long, value_name = "N", default_value = "4")]
    concurrency: NonZeroUsize,
    #[command(flatten, next_help_heading = "Ironic")]
    login: IronicLogin,
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let client = Client::reading_everything(args.login.transport(&args.url).map_err(Usage)?);
    let bar = crate::progress_bar(0, "nodes");
    let lab = read(&client, args.concurrency, &bar).await;
    bar.finish_and_clear();
    let lab = lab.context("nothing was copied").map_err(Run)?;
    let text = lab.text();
    let loaded = parse_config(&text).and_then(Simulator::new);
    loaded.context("nothing was copied: the simulator would refuse the lab").map_err(Run)?;
    lab.notes().for_each(|note| crate::tell(&format!("note: {}", printable(&note))));
    crate::print(&text)
}

async fn read(client: &Client, at_once: NonZeroUsize, bar: &ProgressBar) -> anyhow::Result<Lab> {
    let list = async |path: &str| client.records(path).await.with_context(|| format!("GET {path}"));
    let version = client.negotiate().await?;
    let drivers = list("/v1/drivers?detail=false").await?;
    let mut lab = Lab::new(version, &drivers, &list("/v1/conductors?detail=true").await?);
    let nodes = list("/v1/nodes?detail=true&include_children=true").await?;
    let mut ports = by_node(list("/v1/ports?detail=true").await?);
    let mut portgroups = by_node(list("/v1/portgroups?detail=true").await?);
    bar.set_length(nodes.len() as u64);
    let mut originals =
        stream::iter(nodes).map(|node| details(client, node)).buffered(at_once.get());
    while let Some(original) = originals.try_next().await? {
        bar.inc(1);
        let Some(mut original) = original else { continue };
        let uuid = original.node["uuid"].to_string();
        original.ports = ports.remove(&uuid).unwrap_or_default();
        original.portgroups = portgroups.remove(&uuid).unwrap_or_default();
        lab.add(original);
    }
    Ok(lab)
}

fn by_node(parts: Vec<Fields>) -> BTreeMap<String, Vec<Fields>> {
    let mut sorted = BTreeMap::<_, Vec<_>>::new();
    for mut part in parts {
        sorted
            .entry(part.remove("node_uuid").unwrap_or_default().to_string())
            .or_default()
            .push(part);
    }
    sorted
}

/// What is read node by node; nothing if the node has been deleted since it was listed.
async fn details(client: &Client, node: Fields) -> anyhow::Result<Option<Original>> {
    let uuid = node.get("uuid").and_then(|it| it.as_str()?.parse::<Uuid>().ok());
    let uuid = uuid.context("Ironic lists a node that has no UUID")?;
    let read = async {
        // A 404 for this one may only mean that there is none. The next two tell.
        let inventory = client.inventory(uuid).await?;
        let bios = client.records(&format!("/v1/nodes/{uuid}/bios?detail=true")).await?;
        let firmware = client.records(&format!("/v1/nodes/{uuid}/firmware")).await?;
        Ok(Original { node, inventory, bios, firmware, ports: vec![], portgroups: vec![] })
    };
    match read.await {
        Err(Error::NotFound(_)) => Ok(None),
        read => read.map(Some).with_context(|| format!("node {uuid}")),
    }
}
