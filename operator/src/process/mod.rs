//! The operator as a process among others: its way to Ironic, its lease, its listeners and its end.
//!
//! Only production runs this. It uses real time, files and sockets, and hands the runtime an
//! [`Environment`] just as a simulation does.

mod crds;
mod files;
mod gate;
mod health;
mod https;
mod ironic;
mod lease;
mod role;
mod scrape;
mod tls_policy;
mod trial;
mod webhook;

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
use self::health::Readiness;
pub use self::https::{HttpsListener, ServingCertificate};
pub use self::ironic::{IronicAccess, IronicPlace};
pub use self::lease::{Election, LeaseLost, LeaseTimes};
pub use self::tls_policy::{TlsPolicy, TlsVersion};
pub use self::trial::Trial;
use crate::metrics::Metrics;
use crate::runtime::run_counted;
pub use crate::runtime::{Planned, Survey};
use crate::seam::{Cluster, Denials, SystemClock};
use crate::{Environment, Settings};

/// Together these fit into the ten seconds that Metal3's manifest gives a pod to end.
const WRITES_MAY_TAKE: Duration = Duration::from_secs(5);
const RELEASE_MAY_TAKE: Duration = Duration::from_secs(3);

/// A setting or file that cannot work. The message names it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

/// Why the operator ended without being asked to.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Crds(#[from] Unusable),
    #[error(transparent)]
    Lease(#[from] LeaseLost),
}

/// All that a running operator consists of.
pub struct Process {
    pub settings: Settings,
    pub cluster: Arc<dyn Cluster>,
    /// For what the API server says about itself.
    pub discovery: kube::Client,
    pub denials: Denials,
    pub ironic: Transport,
    /// Hosts are managed only while all of these are won.
    pub elections: Vec<Election>,
    pub listeners: Listeners,
}

#[derive(Default)]
pub struct Listeners {
    pub health: Option<TcpListener>,
    /// With the client that asks the cluster who may read them.
    pub metrics: Option<(HttpsListener, kube::Client)>,
    pub webhooks: Option<HttpsListener>,
}

impl Listeners {
    /// They serve until the result is dropped. The operator's own last writes need the webhooks.
    fn serve(
        self,
        readiness: &Readiness,
        metrics: &Arc<Metrics>,
        hosts: webhook::Hosts,
    ) -> JoinSet<std::io::Result<()>> {
        let mut tasks = JoinSet::new();
        if let Some(listener) = self.health {
            tasks.spawn(health::serve(listener, readiness.clone()));
        }
        if let Some((listener, client)) = self.metrics {
            tasks.spawn(scrape::serve(listener, Arc::clone(metrics), client));
        }
        if let Some(listener) = self.webhooks {
            tasks.spawn(webhook::serve(listener, Arc::clone(metrics), hosts));
        }
        tasks
    }
}

impl Process {
    /// Serves at once, and manages hosts while it leads, until `stop` ends.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), Halt> {
        let Self { settings, cluster, discovery, denials, ironic, mut elections, listeners } = self;
        let gate = Gate::new(settings.dry_run);
        let metrics = Arc::new(Metrics::new(settings.concurrency.get()));
        let counted = listeners.metrics.is_some().then(|| Arc::clone(&metrics));
        let namespaces = settings.namespaces.clone();
        let hosts = webhook::Hosts { cluster: Arc::clone(&cluster), namespaces };
        let readiness = Readiness::new(gate.clone(), denials);
        let _serving = listeners.serve(&readiness, &metrics, hosts);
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
        // Before the election, so that an operator which cannot work displaces none that can.
        tokio::select! {
            biased;
            () = stopped.clone() => return Ok(()),
            checked = crds::require_usable(&discovery) => checked?,
        }
        readiness.accept_crds();
        let manage = async {
            let settled = stopped.clone().then(|()| timeout(WRITES_MAY_TAKE, gate.settled()));
            // The operator is polled first, so that the events of its last writes count too.
            match future::select(pin!(run_counted(environment, settings, counted)), pin!(settled))
                .await
            {
                Either::Left((never, _)) => match never {},
                Either::Right((outcome, _)) => outcome.is_ok(),
            }
        };
        let settled = while_leading(&mut elections, &metrics, stopped.clone(), manage).await?;
        if !settled {
            // The next leader must not start while these may land, so the lease is left to run out.
            tracing::warn!("some writes got no answer within {WRITES_MAY_TAKE:?}");
        } else if timeout(
            RELEASE_MAY_TAKE,
            future::join_all(elections.iter().map(Election::release)),
        )
        .await
        .is_err()
        {
            tracing::warn!("the lease could not be released, and will run out");
        }
        Ok(())
    }
}

/// What `manage` gives, or true if the process is stopped before that begins.
async fn while_leading(
    elections: &mut [Election],
    metrics: &Metrics,
    stopped: impl Future<Output = ()> + Clone,
    manage: impl Future<Output = bool>,
) -> Result<bool, LeaseLost> {
    let Some((election, others)) = elections.split_first_mut() else { return Ok(manage.await) };
    metrics.set_leading(&election.lease, false);
    let term = tokio::select! {
        biased;
        () = stopped.clone() => return Ok(true),
        term = election.win() => term,
    };
    metrics.set_leading(&election.lease, true);
    election.lead(term, Box::pin(while_leading(others, metrics, stopped, manage))).await?
}
