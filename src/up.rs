//! `pyrite up`: a whole Metal3 with no metal.

mod hosts;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use futures::FutureExt;
use pyrite_api_spec::admin::{SettingsPatch, Timing};
use pyrite_operator::Settings;
use pyrite_operator::process::{Halt, Listeners, Process};
use pyrite_operator::seam::KubeCluster;
use pyrite_simulator::Simulator;

use self::hosts::Hosts;
use crate::Failure::{self, Run, Usage};
use crate::cluster::{self, Place, Ready, in_time};
use crate::keeper::{self, Kept, Output};
use crate::{sim, simulated};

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
    #[command(flatten)]
    cluster: cluster::Flags,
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

/// All that can be checked before anything is started.
struct Plan {
    cluster: cluster::Plan,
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
            hosts: Hosts::plan(&args.namespace, args.hosts, &lab, &simulator)?,
            operator: operator.context("--operator")?,
            cluster: args.cluster.plan()?,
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
        let Ready { kubeconfig, cluster, .. } = self.cluster.prepare(kept).await?;
        let cluster = Arc::new(cluster);
        *guest_of = self.cluster.is_given().then(|| cluster.client());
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
            if let Place::Ours(control_plane) = &self.cluster.place {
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
    let removed =
        in_time("let the hosts go", cluster::removal::remove(&client, std::process::id())).await;
    outcome.and(removed.map_err(Run))
}
