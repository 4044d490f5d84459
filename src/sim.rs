//! `pyrite sim`

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{ClockMode, Config, Profile, Timing};
use pyrite_simulator::{Simulator, parse_config};
use tokio::net::TcpListener;

use crate::Failure;

/// A flag overrides the same setting in the configuration file.
#[derive(clap::Args)]
pub struct Args {
    /// Where to listen; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:6385")]
    listen: String,
    /// The base of links in replies [default: the request's Host]
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Be the Ironic whose newest microversion this is [default: 1.115]
    #[arg(long, value_name = "VERSION")]
    max_version: Option<Microversion>,
    /// Which drivers and settings to have [default: metal3]
    #[arg(long, value_parser = one_of::<Profile>(&["metal3", "fake"]))]
    profile: Option<Profile>,
    /// What moves time: real, manual, auto, or a speed like 60x [default: real]
    #[arg(long, value_name = "MODE")]
    clock: Option<ClockMode>,
    /// How long work takes [default: fast]
    #[arg(long, value_parser = one_of::<Timing>(&["instant", "fast", "realistic"]))]
    timing: Option<Timing>,
    /// The source of UUIDs, hardware, jitter and chance [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A YAML or JSON file of settings, durations, rules and servers
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Start with this many available nodes, named node-0 onward [default: 0]
    #[arg(long, value_name = "N")]
    nodes: Option<u32>,
    /// Serve, below /identity, a Keystone that accepts any login
    #[arg(long)]
    keystone: bool,
}

fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

fn read_config(path: &Path) -> anyhow::Result<Config> {
    let text = String::from_utf8(std::fs::read(path)?).map_err(|_| anyhow!("save it as UTF-8"))?;
    Ok(parse_config(&text)?)
}

impl Args {
    fn simulator(&self) -> anyhow::Result<Simulator> {
        let read = |path: &PathBuf| read_config(path).with_context(|| path.display().to_string());
        let file = self.config.as_ref().map(read).transpose()?.unwrap_or_default();
        let config = Config {
            public_url: self.public_url.clone().or(file.public_url),
            max_version: self.max_version.or(file.max_version),
            profile: self.profile.or(file.profile),
            clock: self.clock.unwrap_or(file.clock),
            timing: self.timing.or(file.timing),
            seed: self.seed.unwrap_or(file.seed),
            nodes: self.nodes.unwrap_or(file.nodes),
            keystone: self.keystone || file.keystone,
            ..file
        };
        Ok(Simulator::new(config)?)
    }
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let simulator = args.simulator().map_err(Failure::Usage)?;
    let listen = &args.listen;
    let addresses = tokio::net::lookup_host(listen).await;
    let addresses = addresses.with_context(|| format!("--listen {listen} is not HOST:PORT"));
    let addresses: Vec<_> = addresses.map_err(Failure::Usage)?.collect();
    let listener = TcpListener::bind(&addresses[..]).await.map_err(|error| {
        Failure::Run(anyhow!("cannot listen on {listen}: {error}; choose another with --listen"))
    })?;
    // Whoever has read the first line may send a signal at once.
    let stop = crate::stop_signal()?;
    let address = listener.local_addr().map_err(|error| Failure::Run(error.into()))?;
    crate::print(&format!("listening on http://{address}\n"))?;
    // Nothing is drained: a paused request or a journal stream would never end.
    tokio::select! {
        served = simulator.serve(listener) => served.map_err(|error| Failure::Run(error.into())),
        () = stop => Ok(()),
    }
}
