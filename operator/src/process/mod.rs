//! The operator as a process among others: its way to Ironic, its lease, its listeners and its end.
//!
//! Only production runs this. It uses real time, files and sockets, and hands the runtime an
//! [`Environment`] just as a simulation does.

mod files;
mod gate;
mod health;
mod ironic;
mod lease;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{self, Either};
use pyrite_provisioner::Transport;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::timeout;

use self::gate::Gate;
pub use self::ironic::{IronicAccess, IronicPlace};
pub use self::lease::{Election, LeaseLost, LeaseTimes};
use crate::seam::{Cluster, SystemClock};
use crate::{Environment, Settings};

/// Together these fit into the ten seconds that Metal3's manifest gives a pod to end.
const WRITES_MAY_TAKE: Duration = Duration::from_secs(5);
const RELEASE_MAY_TAKE: Duration = Duration::from_secs(3);

/// A setting or file that cannot work. The message names it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

/// All that a running operator consists of.
pub struct Process {
    pub settings: Settings,
    pub cluster: Arc<dyn Cluster>,
    pub ironic: Transport,
    pub election: Option<Election>,
    pub health: Option<TcpListener>,
}

impl Process {
    /// Serves at once, and manages hosts while it leads, until `stop` ends.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), LeaseLost> {
        let Self { settings, cluster, ironic, mut election, health } = self;
        let gate = Gate::default();
        let mut listeners = JoinSet::new();
        if let Some(listener) = health {
            listeners.spawn(health::serve(listener, gate.clone()));
        }
        let environment = Environment {
            cluster: gate.before_cluster(cluster),
            ironic: gate.before_ironic(ironic),
            clock: Arc::new(SystemClock),
        };

        let stopped = async {
            stop.await;
            tracing::info!("stopping");
            gate.close();
        }
        .shared();
        let manage = async {
            let settled = stopped.clone().then(|()| timeout(WRITES_MAY_TAKE, gate.settled()));
            // The operator is polled first, so that the events of its last writes count too.
            match future::select(pin!(crate::run(environment, settings)), pin!(settled)).await {
                Either::Left((never, _)) => match never {},
                Either::Right((outcome, _)) => outcome.is_ok(),
            }
        };
        let settled = match &mut election {
            None => manage.await,
            Some(election) => tokio::select! {
                biased;
                () = stopped.clone() => true,
                term = election.win() => election.lead(term, manage).await?,
            },
        };
        if !settled {
            // The next leader must not start while these may land, so the lease is left to run out.
            tracing::warn!("some writes got no answer within {WRITES_MAY_TAKE:?}");
        } else if let Some(election) = &election
            && timeout(RELEASE_MAY_TAKE, election.release()).await.is_err()
        {
            tracing::warn!("the lease could not be released, and will run out");
        }
        Ok(())
    }
}
