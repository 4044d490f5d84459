//! `pyrite operator`: from flags and variables to a running process.

mod agent;
mod flags;
pub mod go_syntax;
mod lacking;
mod listeners;
mod switches;
mod trial;

use std::net::Ipv4Addr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use pyrite_api_spec::admin::{Config, Timing};
use pyrite_operator::process::{Election, Halt, IronicAccess, IronicPlace, LeaseTimes, Process};
use pyrite_operator::seam::{Cluster, Key, KubeCluster, RateLimit, find_cluster};
use pyrite_operator::{Settings, Shard};
use pyrite_provisioner::Transport;
use pyrite_simulator::Simulator;
use tokio::net::TcpListener;

pub use self::flags::IronicLogin;
use self::flags::Provisioner;
pub use self::flags::{Args, namespace};
use crate::log::Log;
use crate::{Failure, simulated};

const ACCOUNT_NAMESPACE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

pub async fn run(args: Args) -> Result<(), Failure> {
    let stop = crate::stop_signal()?;
    let process = args.process().await.map_err(Failure::Usage)?;
    if args.once {
        return tokio::select! {
            found = process.try_once() => trial::report(&found),
            () = stop => Err(Failure::Run(anyhow!("interrupted"))),
        };
    }
    process.run(stop).await.map_err(|halt| match halt {
        Halt::Crds(unusable) => Failure::Usage(unusable.into()),
        Halt::Lease(lost) => Failure::Run(lost.into()),
    })
}

impl Args {
    pub fn log(&self) -> Log {
        match (self.dev, self.once) {
            (true, _) => Log::text("info,pyrite_operator=debug"),
            // The table says it all.
            (_, true) => Log::text("warn"),
            _ => Log::json_unless_watched("info"),
        }
    }

    /// Whatever needs no cluster is checked first.
    async fn process(&self) -> anyhow::Result<Process> {
        lacking::warn();
        let settings = self.settings()?;
        let is_real = self.ironic.provisioner == Provisioner::Ironic;
        let access = is_real.then(|| self.ironic_access(&settings)).transpose()?;
        let lease = self.lease(&settings)?;
        let tls = self.listeners.tls_policy()?;
        if self.once && !self.dry_run {
            bail!("--once needs --dry-run");
        }
        if self.dry_run && !self.once {
            tracing::warn!("this is a dry run: nothing is written, and no lease is taken");
        }

        let cluster = self.cluster()?;
        let (client, denials) = (cluster.client(), cluster.denials());
        let cluster: Arc<dyn Cluster> = Arc::new(cluster);
        let name = variable("POD_NAME").or_else(|| variable("HOSTNAME"));
        let name = name.as_deref().unwrap_or("pyrite");
        let mut elections = Vec::new();
        if let Some((namespace, times)) = lease {
            for lease in Election::leases_for(&settings) {
                elections.push(Election::new(
                    client.clone(),
                    Key::new(&namespace, lease),
                    name,
                    times,
                )?);
            }
        }
        let ironic = match access {
            Some(access) => access.into_transport(Some(Arc::clone(&cluster))),
            None => fixture(&client, &settings).await.context("--provisioner fixture")?,
        };
        Ok(Process {
            settings,
            ironic,
            cluster,
            discovery: client.clone(),
            denials,
            elections,
            listeners: if self.once {
                Default::default()
            } else {
                self.listeners.open(&tls, client).await?
            },
        })
    }

    fn settings(&self) -> anyhow::Result<Settings> {
        let hosts = &self.hosts;
        let mut settings = Settings::default();
        settings.namespaces = self.namespace.iter().filter(|it| !it.is_empty()).cloned().collect();
        settings.namespaces.sort();
        settings.namespaces.dedup();
        settings.shard = match (given(&self.shard.shard), given(&self.shard.host_selector)) {
            (None, None) => None,
            (None, Some(_)) => bail!("--host-selector needs --shard"),
            (Some(name), selector) => Some(
                Shard::new(&name, &selector.unwrap_or_default())
                    .map_err(|why| anyhow!("--shard or --host-selector: {why}"))?,
            ),
        };
        settings.concurrency = self.concurrency()?.unwrap_or(settings.concurrency);
        settings.dry_run = self.dry_run;
        settings.ironic_timeout = self.ironic.login.ironic_client_timeout;
        settings.provisioning_limit = hosts.provisioning_limit;
        settings.max_provisioning_retries = hosts.max_provisioning_retries;
        settings.live_iso_boot = hosts.live_iso_force_persistent_boot_device.unwrap_or_default();
        settings.disk_boot = hosts.direct_deploy_force_persistent_boot_device.unwrap_or_default();
        settings.has_provisioning_network =
            !is_true("PROVISIONING_NETWORK_DISABLED", &hosts.provisioning_network_disabled);
        settings.external_url_v6 = given(&self.ironic.ironic_external_url_v6);
        if let Some(url) = &settings.external_url_v6 {
            url::Url::parse(url).context("IRONIC_EXTERNAL_URL_V6 is not a URL")?;
        }
        settings.host_claims = hosts.hostclaims;
        settings.machines = hosts.enable_machines;
        settings.switches = self.switches.secrets()?;
        self.agent.apply(&mut settings)?;
        Ok(settings)
    }

    fn concurrency(&self) -> anyhow::Result<Option<NonZeroUsize>> {
        let flag = NonZeroUsize::new(self.hosts.controller_concurrency);
        let (None, Some(text)) = (flag, variable("BMO_CONCURRENCY")) else { return Ok(flag) };
        let count: isize = text.parse().context("BMO_CONCURRENCY is not a whole number")?;
        Ok(usize::try_from(count).ok().and_then(NonZeroUsize::new))
    }

    fn ironic_access(&self, settings: &Settings) -> anyhow::Result<IronicAccess> {
        let ironic = &self.ironic;
        let namespace = given(&ironic.ironic_namespace).or_else(|| self.home(settings));
        let place = match (given(&ironic.ironic_name), namespace, given(&ironic.ironic_endpoint)) {
            (Some(name), Some(namespace), endpoint) => {
                if endpoint.is_some() {
                    tracing::warn!("IRONIC_ENDPOINT has no effect, because IRONIC_NAME is set");
                }
                let (key, kept_for) = (Key::new(namespace, name), ironic.ironic_client_cache_ttl);
                IronicPlace::Resource { key, kept_for }
            }
            (Some(_), None, _) => bail!("IRONIC_NAME needs IRONIC_NAMESPACE or POD_NAMESPACE"),
            (None, _, url) => IronicPlace::Endpoint {
                url: url.unwrap_or_default(),
                auth_root: ironic.login.auth_root_dir.clone(),
            },
        };
        ironic.login.access(place).context("--ironic-endpoint or its files")
    }

    /// The lease's namespace and times, if there is to be an election.
    fn lease(&self, settings: &Settings) -> anyhow::Result<Option<(String, LeaseTimes)>> {
        let leader = &self.leader;
        if !leader.enable_leader_election || self.dry_run {
            return Ok(None);
        }
        let times = LeaseTimes::new(
            leader.lease_duration_seconds,
            leader.renew_deadline_seconds,
            leader.retry_period_seconds,
        )?;
        let of_account = || Some(std::fs::read_to_string(ACCOUNT_NAMESPACE).ok()?.trim().into());
        let namespace = self.home(settings).or_else(of_account);
        let namespace = namespace.context("--enable-leader-election needs POD_NAMESPACE")?;
        Ok(Some((namespace, times)))
    }

    /// The operator's own namespace.
    fn home(&self, settings: &Settings) -> Option<String> {
        given(&self.leader.pod_namespace).or_else(|| match &settings.namespaces[..] {
            [only] => Some(only.clone()),
            _ => None,
        })
    }

    fn cluster(&self) -> anyhow::Result<KubeCluster> {
        let config = find_cluster(self.kubeconfig.as_deref()).map_err(anyhow::Error::msg)?;
        let limit = RateLimit::new(self.kube_api_qps, self.kube_api_burst);
        KubeCluster::new(config, limit).context("the kubeconfig is not usable")
    }
}

impl IronicLogin {
    /// The way to the Ironic at `url`, for a command that has no cluster.
    pub fn transport(&self, url: &str) -> anyhow::Result<Transport> {
        pyrite_provisioner::root_of(url)?;
        let place =
            IronicPlace::Endpoint { url: url.into(), auth_root: self.auth_root_dir.clone() };
        Ok(self.access(place).context("Ironic's login or certificates")?.into_transport(None))
    }

    pub fn access(&self, place: IronicPlace) -> anyhow::Result<IronicAccess> {
        let access = IronicAccess {
            place,
            timeout: self.ironic_client_timeout,
            ca_file: self.ironic_cacert_file.clone(),
            certificate_file: self.ironic_client_cert_file.clone(),
            key_file: self.ironic_client_private_key_file.clone(),
            trust_anyone: is_true("IRONIC_INSECURE", &self.ironic_insecure),
        };
        if access.trust_anyone {
            tracing::warn!("IRONIC_INSECURE: Ironic's certificate is not checked");
        }
        access.check()?;
        Ok(access)
    }
}

/// A simulator whose work takes no time, and that serves its admin API on a free loopback port.
async fn fixture(client: &kube::Client, settings: &Settings) -> anyhow::Result<Transport> {
    simulated::refuse_real_hosts(client, &settings.namespaces).await?;
    let simulator = Simulator::new(Config { timing: Some(Timing::Instant), ..Config::default() })?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    tracing::info!("serving the simulator on http://{}", listener.local_addr()?);
    let transport = simulated::transport(&simulator, settings.ironic_timeout);
    tokio::spawn(async move { simulator.serve(listener).await });
    Ok(transport)
}

fn given(value: &Option<String>) -> Option<String> {
    value.clone().filter(|value| !value.is_empty())
}

fn variable(name: &str) -> Option<String> {
    given(&std::env::var(name).ok())
}

/// For the variables in which baremetal-operator takes all but `true` for false, even `1`.
fn is_true(name: &str, value: &str) -> bool {
    let is = |word| value.eq_ignore_ascii_case(word);
    if !is("true") && !is("false") {
        tracing::warn!("{name} is neither true nor false, and counts as false");
    }
    is("true")
}
