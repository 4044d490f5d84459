//! `pyrite up`: a whole Metal3 with no metal.

mod control_plane;
mod crds;
mod hosts;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use futures::FutureExt;
use pyrite_api_spec::admin::{SettingsPatch, Timing};
use pyrite_operator::Settings;
use pyrite_operator::process::{Halt, Listeners, Process};
use pyrite_operator::seam::{KubeCluster, find_cluster};
use pyrite_simulator::Simulator;
use tokio::time::timeout;

use self::control_plane::{API_SERVER, ControlPlane};
use self::crds::Crds;
use self::hosts::Hosts;
use crate::Failure::{self, Run, Usage};
use crate::keeper::{self, Kept, Output};
use crate::{sim, simulated};

/// For a cluster to answer, to serve the CRDs, or to let our hosts go.
const PATIENCE: Duration = Duration::from_secs(60);
const READINESS_POLL: Duration = Duration::from_millis(25);
const MOST_HOSTS: i64 = 10_000;

#[derive(clap::Args)]
#[command(mut_arg("timing", |it| it.help("How long work takes [default: instant]")))]
// The cluster is not kept, so a kept simulator would have nodes of hosts that are gone.
#[command(mut_arg("state_file", |it| it.hide(true).value_parser(no_state_file)))]
pub struct Args {
    /// Make this many available hosts, named host-0 onward
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u16).range(..=MOST_HOSTS))]
    hosts: u16,
    /// Where to make them
    #[arg(long, default_value = "default", value_parser = namespace)]
    namespace: String,
    /// Use this cluster [default: start one; KUBECONFIG is never used]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Also install the CRDs in this file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// Run this in place of pyrite's operator
    #[arg(long, value_name = "COMMAND")]
    operator: Option<String>,
    #[command(flatten, next_help_heading = "The simulator")]
    simulator: sim::Flags,
}

fn no_state_file(_: &str) -> Result<PathBuf, &'static str> {
    Err("the hosts end with `pyrite up`, so their nodes cannot be kept")
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let name = crate::operator::namespace(text)?;
    Some(name).filter(|name| !name.is_empty()).ok_or("it is empty")
}

enum Place {
    Ours(ControlPlane),
    Given(PathBuf),
}

/// All that can be checked before anything is started.
struct Plan {
    place: Place,
    crds: Crds,
    hosts: Hosts,
    operator: Option<Command>,
    simulator: Simulator,
    timing: Timing,
}

impl Plan {
    fn of(args: &Args) -> anyhow::Result<Self> {
        let mut lab = args.simulator.lab()?;
        let timing = *lab.timing.get_or_insert(Timing::Instant);
        let simulator = Simulator::new(lab.clone())?;
        let operator = args.operator.as_deref().map(keeper::command).transpose();
        Ok(Self {
            crds: Crds::read(&args.crds)?,
            hosts: Hosts::plan(&args.namespace, args.hosts, &lab, &simulator)?,
            operator: operator.context("--operator")?,
            place: match &args.kubeconfig {
                Some(file) => Place::Given(std::path::absolute(file).context("--kubeconfig")?),
                None => Place::Ours(ControlPlane::find()?),
            },
            simulator,
            timing,
        })
    }

    fn set_timing(&self, timing: Timing) -> anyhow::Result<()> {
        self.simulator.configure(SettingsPatch { timing: Some(timing), ..Default::default() })?;
        Ok(())
    }

    /// Sets everything up, says so, and goes on until something fails. `guest_of` is set once there
    /// may be hosts to remove from a cluster that is not ours.
    async fn serve(
        &mut self,
        kept: &mut Kept,
        addresses: &sim::Addresses,
        guest_of: &mut Option<kube::Client>,
    ) -> Result<Infallible, Failure> {
        let (kubeconfig, cluster) = self.prepare_cluster(kept).await?;
        let cluster = Arc::new(cluster);
        *guest_of = matches!(self.place, Place::Given(_)).then(|| cluster.client());
        // The timing is for the test, which should not have to wait for an inspection first.
        self.set_timing(Timing::Instant).map_err(Run)?;
        let operator = match &mut self.operator {
            Some(command) => {
                start_operator(command, kept, &kubeconfig, &addresses.url).map_err(Run)?;
                std::future::pending().left_future()
            }
            None => operate(Arc::clone(&cluster), &self.simulator).right_future(),
        };
        let set_up = async {
            self.hosts.create(&cluster.client()).await.map_err(Run)?;
            self.hosts.until_available(&*cluster).await.map_err(Run)?;
            self.set_timing(self.timing).map_err(Run)?;
            if let Place::Ours(control_plane) = &self.place {
                control_plane.start_controllers(kept).map_err(Run)?;
            }
            addresses.announce(&format!("kubeconfig {}\n", kubeconfig.display()))?;
            std::future::pending().await
        };
        tokio::select! {
            failed = operator => failed,
            failed = set_up => failed,
        }
    }

    async fn prepare_cluster(&self, kept: &mut Kept) -> Result<(PathBuf, KubeCluster), Failure> {
        let kubeconfig = match &self.place {
            Place::Ours(control_plane) => control_plane.start(kept).map_err(Run)?,
            Place::Given(file) => file.clone(),
        };
        let config = find_cluster(Some(&kubeconfig)).map_err(|why| Usage(anyhow!(why)))?;
        let cluster = KubeCluster::new(config, None).context("the kubeconfig is not usable");
        let cluster = cluster.map_err(Usage)?;
        let (client, is_ours) = (cluster.client(), matches!(self.place, Place::Ours(_)));
        if !is_ours {
            in_time("answer", hosts::make_room(&client)).await.map_err(Usage)?;
        } else if timeout(PATIENCE, until_ready(&client)).await.is_err() {
            let log = keeper::end_of(&kept.folder().join(format!("{API_SERVER}.log")));
            return Err(Run(anyhow!(
                "{API_SERVER} is not ready after {PATIENCE:?}. Its log ends:\n{log}"
            )));
        }
        in_time("serve the CRDs", self.crds.install(&client, is_ours)).await.map_err(Usage)?;
        Ok((kubeconfig, cluster))
    }
}

async fn in_time(what: &str, work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let outcome = timeout(PATIENCE, work).await;
    outcome.map_err(|_| anyhow!("the cluster does not {what} within {PATIENCE:?}"))?
}

async fn until_ready(client: &kube::Client) {
    let request = || {
        let mut request = axum::http::Request::new(Vec::new());
        *request.uri_mut() = axum::http::Uri::from_static("/readyz");
        request
    };
    while client.request_text(request()).await.is_err() {
        tokio::time::sleep(READINESS_POLL).await;
    }
}

fn start_operator(
    command: &mut Command,
    kept: &mut Kept,
    kubeconfig: &Path,
    url: &str,
) -> anyhow::Result<()> {
    command.env("KUBECONFIG", kubeconfig).env("IRONIC_ENDPOINT", format!("{url}/v1/"));
    // It would win over the endpoint, and may lead to a real Ironic.
    command.env("IRONIC_NAME", "");
    command.env("DEPLOY_KERNEL_URL", "http://images.test/agent.kernel");
    command.env("DEPLOY_RAMDISK_URL", "http://images.test/agent.initramfs");
    kept.start("the operator", command, Output::Stderr)
}

fn operate(
    cluster: Arc<KubeCluster>,
    simulator: &Simulator,
) -> impl Future<Output = Result<Infallible, Failure>> + use<> {
    let settings = Settings::default();
    let process = Process {
        ironic: simulated::transport(simulator, settings.ironic_timeout),
        settings,
        discovery: cluster.client(),
        denials: cluster.denials(),
        cluster,
        elections: Vec::new(),
        listeners: Listeners { health: None, metrics: None, webhooks: None },
    };
    process.run(std::future::pending()).map(|ended| match ended {
        Err(Halt::Crds(unusable)) => Err(Usage(unusable.into())),
        _ => Err(Run(anyhow!("the operator has ended"))),
    })
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let stop = crate::stop_signal()?;
    let mut plan = Plan::of(&args).map_err(Usage)?;
    let (addresses, simulator) =
        args.simulator.open(&plan.simulator, std::future::pending()).await?;
    let (mut kept, mut endings) = Kept::new().map_err(Run)?;
    let mut guest_of = None;
    let outcome = tokio::select! {
        () = stop => Ok(()),
        ending = endings.first() => Err(Run(ending)),
        Err(failure) = simulator => Err(failure),
        Err(failure) = plan.serve(&mut kept, &addresses, &mut guest_of) => Err(failure),
    };
    kept.end().await;
    let Some(client) = guest_of else { return outcome };
    let removed = in_time("let the hosts go", hosts::remove(&client, std::process::id())).await;
    outcome.and(removed.map_err(Run))
}
