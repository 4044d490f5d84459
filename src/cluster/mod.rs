//! A real API server with the CRDs: one that pyrite starts, or one that it is given.

mod certificates;
mod control_plane;
mod crds;
pub mod removal;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use pyrite_operator::seam::{KubeCluster, find_cluster};
use tokio::time::timeout;

pub use self::certificates::Authority;
use self::control_plane::{API_SERVER, ControlPlane};
pub use self::crds::Crds;
use self::removal::make_room;
use crate::Failure::{self, Run, Usage};
use crate::keeper::{self, Kept};

/// For a cluster to answer, to serve the CRDs, or to let our hosts go.
const PATIENCE: Duration = Duration::from_secs(60);
const READINESS_POLL: Duration = Duration::from_millis(25);

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Use this cluster [default: start one; KUBECONFIG is never used]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Also install the CRDs in this file or folder; may be repeated
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
}

pub enum Place {
    Ours(ControlPlane),
    Given(PathBuf),
}

/// All that can be checked before anything is started.
pub struct Plan {
    pub place: Place,
    pub crds: Crds,
}

pub struct Ready {
    pub kubeconfig: PathBuf,
    pub config: kube::Config,
    pub cluster: KubeCluster,
}

impl Flags {
    pub fn plan(&self) -> anyhow::Result<Plan> {
        let crds = Crds::read(&self.crds)?;
        let place = match &self.kubeconfig {
            Some(file) => Place::Given(std::path::absolute(file).context("--kubeconfig")?),
            None => Place::Ours(ControlPlane::find()?),
        };
        Ok(Plan { place, crds })
    }
}

impl Plan {
    pub fn is_given(&self) -> bool {
        matches!(self.place, Place::Given(_))
    }

    pub async fn prepare(&self, kept: &mut Kept) -> Result<Ready, Failure> {
        let kubeconfig = match &self.place {
            Place::Ours(control_plane) => control_plane.start(kept).map_err(Run)?,
            Place::Given(file) => file.clone(),
        };
        let config = find_cluster(Some(&kubeconfig)).map_err(|why| Usage(anyhow!(why)))?;
        let cluster = KubeCluster::new(config.clone(), None);
        let cluster = cluster.context("the kubeconfig is not usable").map_err(Usage)?;
        let client = cluster.client();
        if self.is_given() {
            in_time("answer", make_room(&client)).await.map_err(Usage)?;
        } else if timeout(PATIENCE, until_ready(&client)).await.is_err() {
            let log = keeper::end_of(&kept.folder().join(format!("{API_SERVER}.log")));
            return Err(Run(anyhow!(
                "{API_SERVER} is not ready after {PATIENCE:?}. Its log ends:\n{log}"
            )));
        }
        let installed = in_time("serve the CRDs", self.crds.install(&client, !self.is_given()));
        installed.await.map_err(Usage)?;
        Ok(Ready { kubeconfig, config, cluster })
    }
}

pub async fn in_time(
    what: &str,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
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
