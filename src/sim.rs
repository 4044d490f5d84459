//! `pyrite sim`

use std::io::{ErrorKind, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use clap::builder::PossibleValuesParser;
use futures::TryFutureExt;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{ClockMode, Config, Profile, Timing};
use pyrite_simulator::process::{LABS, MODELS, Process, Security, TlsFiles, listen};
use pyrite_simulator::{Simulator, load_config};
use tokio::net::TcpListener;

use crate::{Failure, spelled};

#[derive(clap::Args)]
pub struct Args {
    /// List the bundled labs, and exit
    #[arg(long, exclusive = true)]
    list_configs: bool,
    /// List the bundled models of server, and exit
    #[arg(long, exclusive = true)]
    list_models: bool,
    /// Print a bundled model, to start your own from, and exit
    #[arg(long, value_name = "NAME", exclusive = true)]
    #[arg(value_parser = PossibleValuesParser::new(MODELS.map(|(name, _)| name)))]
    print_model: Option<String>,
    /// Print a bundled lab, to start your own from, and exit
    #[arg(long, value_name = "NAME", exclusive = true)]
    #[arg(value_parser = PossibleValuesParser::new(LABS.map(|(name, _)| name)))]
    print_config: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

/// A flag overrides the same setting in the configuration file.
#[derive(clap::Args)]
pub struct Flags {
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
    #[arg(long, value_parser = spelled::<Profile>())]
    profile: Option<Profile>,
    /// What moves time: real, manual, auto, or a speed like 60x [default: real]
    #[arg(long, value_name = "MODE")]
    clock: Option<ClockMode>,
    /// How long work takes [default: fast]
    #[arg(long, value_parser = spelled::<Timing>())]
    timing: Option<Timing>,
    /// The source of UUIDs, hardware, jitter and chance [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A lab of settings, servers, nodes and rules: a YAML or JSON file, or a bundled one
    #[arg(long, value_name = "NAME|FILE")]
    config: Option<PathBuf>,
    /// Keep all state in this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    state_file: Option<PathBuf>,
    /// Start with this many available nodes, named node-0 onward [default: 0]
    #[arg(long, value_name = "N")]
    nodes: Option<u32>,
    /// Serve, below /identity, a Keystone that accepts any login
    #[arg(long)]
    keystone: bool,
    /// Also serve Redfish's Bios.ResetBios here, in plain HTTP and with no login
    #[arg(long, value_name = "HOST:PORT")]
    bmc_listen: Option<String>,
    #[command(flatten)]
    security: SecurityArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Security")]
struct SecurityArgs {
    /// Serve HTTPS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Demand of every client a certificate that one of these authorities has signed
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    client_ca: Option<PathBuf>,
    /// Demand basic authentication for Ironic's API, from a file of bcrypt hashes
    #[arg(long, value_name = "FILE")]
    htpasswd: Option<PathBuf>,
    /// Demand the token in this file for the admin API, as `Authorization: Bearer TOKEN`
    #[arg(long, value_name = "FILE")]
    admin_token_file: Option<PathBuf>,
    /// Listen beyond loopback although the admin API has no token
    #[arg(long, conflicts_with = "admin_token_file")]
    insecure_admin: bool,
    /// A public DNS name under which an admin API without a token answers; may be repeated
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
}

impl From<SecurityArgs> for Security {
    fn from(args: SecurityArgs) -> Self {
        let SecurityArgs { client_ca, htpasswd, admin_token_file, insecure_admin, .. } = args;
        let tls = args.tls_cert.zip(args.tls_key);
        let tls = tls.map(|(certificate, key)| TlsFiles { certificate, key, client_ca });
        Self { tls, htpasswd, admin_token_file, insecure_admin, allowed_hosts: args.allow_host }
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let host = url::Host::parse(text).ok().filter(|_| !text.contains('*'));
    host.map(|host| host.to_string()).ok_or("give one name, without a scheme or port")
}

impl Flags {
    pub fn lab(&self) -> anyhow::Result<Config> {
        let file = self.config.as_ref().map(load_config).transpose()?.unwrap_or_default();
        Ok(Config {
            public_url: self.public_url.clone().or(file.public_url),
            max_version: self.max_version.or(file.max_version),
            profile: self.profile.or(file.profile),
            clock: self.clock.unwrap_or(file.clock),
            timing: self.timing.or(file.timing),
            seed: self.seed.unwrap_or(file.seed),
            nodes: self.nodes.unwrap_or(file.nodes),
            keystone: self.keystone || file.keystone,
            ..file
        })
    }

    /// Takes the ports. The future serves the simulator on them until `stop`.
    pub async fn open<Stop: Future<Output = ()> + Send + 'static>(
        self,
        simulator: &Simulator,
        stop: Stop,
    ) -> Result<(Addresses, impl Future<Output = Result<(), Failure>> + use<Stop>), Failure> {
        let (security, addresses) =
            (Security::from(self.security), resolve("--listen", &self.listen).await?);
        security.check_addresses(&addresses).map_err(usage)?;
        let mut process = Process::new(simulator, &security).map_err(usage)?;
        let (listener, address) = bind("--listen", &addresses)?;
        let bmc = match &self.bmc_listen {
            Some(given) => Some(bind("--bmc-listen", &resolve("--bmc-listen", given).await?)?),
            None => None,
        };
        if let Some(path) = &self.state_file {
            process.keep_state_in(path).map_err(usage)?;
        }
        let (bmc_listener, bmc) = bmc.unzip();
        let addresses = Addresses { url: format!("{}://{address}", process.scheme()), bmc };
        let served = process.run(listener, bmc_listener, Box::pin(stop));
        Ok((addresses, served.map_err(|error| Failure::Run(error.into()))))
    }
}

pub struct Addresses {
    pub url: String,
    bmc: Option<SocketAddr>,
}

impl Addresses {
    /// Prints the first line that programs wait for, then `lines`.
    pub fn announce(&self, lines: &str) -> Result<(), Failure> {
        let Self { url, bmc } = self;
        let bmc = bmc.map(|address| format!("BMCs on http://{address}\n")).unwrap_or_default();
        crate::print(&format!("listening on {url}\n{lines}{bmc}"))?;
        // For a person; in the log of a test suite it would be noise.
        if std::io::stderr().is_terminal() {
            tracing::info!("watch it at {url}/admin/ui, and drive it with `pyrite ctl`");
        }
        Ok(())
    }
}

fn usage(error: impl Into<anyhow::Error>) -> Failure {
    Failure::Usage(error.into())
}

fn listing(files: &[(&str, &str)]) -> String {
    let line = |(name, text): &(&str, &str)| {
        format!("{name:22}{}\n", text.lines().next().unwrap_or_default().trim_start_matches("# "))
    };
    files.iter().map(line).collect()
}

pub async fn resolve(flag: &str, address: &str) -> Result<Vec<SocketAddr>, Failure> {
    let found = tokio::net::lookup_host(address).await;
    Ok(found
        .with_context(|| format!("{flag} {address} is not HOST:PORT"))
        .map_err(usage)?
        .collect())
}

pub fn bind(flag: &str, addresses: &[SocketAddr]) -> Result<(TcpListener, SocketAddr), Failure> {
    let none = Err(ErrorKind::AddrNotAvailable.into());
    let bound = addresses.iter().fold(none, |bound, address| bound.or_else(|_| listen(*address)));
    bound.and_then(|listener| listener.local_addr().map(|own| (listener, own))).map_err(|error| {
        let address = addresses.first().map(ToString::to_string).unwrap_or_default();
        Failure::Run(match error.kind() {
            ErrorKind::AddrInUse => anyhow!(
                "{address} is in use; stop what listens there, or choose another port with {flag} \
                 (port 0 picks a free one)"
            ),
            _ => anyhow!("cannot listen on {address}: {error}; choose another with {flag}"),
        })
    })
}

pub async fn run(args: Args) -> Result<(), Failure> {
    for (files, is_listed, printed) in [
        (&LABS[..], args.list_configs, &args.print_config),
        (&MODELS, args.list_models, &args.print_model),
    ] {
        if is_listed {
            return crate::print(&listing(files));
        }
        if let Some((_, text)) = files.iter().find(|(name, _)| printed.as_deref() == Some(name)) {
            return crate::print(text);
        }
    }
    let simulator = Simulator::new(args.flags.lab().map_err(usage)?).map_err(usage)?;
    // Whoever has read the first line may send a signal at once.
    let (addresses, served) = args.flags.open(&simulator, crate::stop_signal()?).await?;
    addresses.announce("")?;
    served.await
}
