//! `pyrite proxy`

use std::net::SocketAddr;

use anyhow::anyhow;
use pyrite_api_spec::admin::Config;
use pyrite_simulator::Simulator;
use pyrite_simulator::process::Upstream;

use crate::Failure::{self, Run, Usage};
use crate::operator::IronicLogin;
use crate::sim::{bind, resolve};

#[derive(clap::Args)]
pub struct Args {
    /// Ironic's URL, with or without /v1/
    url: String,
    /// Where to listen, on loopback; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:6386")]
    listen: String,
    #[command(flatten, next_help_heading = "Ironic")]
    login: IronicLogin,
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let addresses = resolve("--listen", &args.listen).await?;
    if !addresses.iter().all(|it: &SocketAddr| it.ip().is_loopback()) {
        return Err(Usage(anyhow!(
            "--listen: whoever reaches the proxy reaches Ironic, so it must be on loopback"
        )));
    }
    let root = pyrite_provisioner::root_of(&args.url).map_err(|error| Usage(error.into()))?;
    let upstream = Upstream { service: args.login.transport(&args.url).map_err(Usage)?, root };
    let simulator = Simulator::new(Config::default()).map_err(|error| Run(error.into()))?;
    let (stop, (listener, address)) = (crate::stop_signal()?, bind("--listen", &addresses)?);
    crate::print(&format!("listening on http://{address}\n"))?;
    tokio::select! {
        served = simulator.relay(listener, upstream) => served.map_err(|error| Run(error.into())),
        () = stop => Ok(()),
    }
}
