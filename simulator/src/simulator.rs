//! The handle through which a program uses a simulator.

use std::io;
use std::sync::Arc;

use axum::Router;
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;
use jiff::Timestamp;
use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{
    ActiveRule, Config, Entry, Power, Restart, Rule, Server, ServerSpec, Settings, SettingsPatch,
    Wait,
};
use pyrite_api_spec::fields::NodeField as F;
use serde_json::Value;
use tokio::net::TcpListener;
use uuid::Uuid;

use crate::process::{self, Room, Upstream};
use crate::shell::{self, Access, Service, Site};
use crate::world::{Node, snapshot};
use crate::{Error, Running};

/// A simulated Ironic with its servers. Clones share it.
///
/// Only [`Self::serve`] and the routes `/admin/wait` and `/admin/journal` as a stream need a
/// tokio runtime. The other methods do what the admin API does, without HTTP.
#[derive(Clone)]
pub struct Simulator {
    pub(crate) site: Arc<Site>,
}

/// What a test most often asks about a node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeSummary {
    pub uuid: Uuid,
    pub name: Option<String>,
    pub state: ProvisionState,
    /// As `interface.name`.
    pub step: Option<String>,
    pub locked: bool,
    pub maintenance: bool,
    /// What Ironic believes; the server may know better.
    pub power: Option<Power>,
    pub last_error: Option<String>,
    pub boot_interface: String,
    pub extra: Value,
}

impl NodeSummary {
    fn of(node: &Node) -> Self {
        Self {
            uuid: node.uuid,
            name: node.name().map(str::to_owned),
            state: node.state(),
            step: node.step_name(),
            locked: node.is_locked(),
            maintenance: node.in_maintenance(),
            power: node.power(),
            last_error: node.record.text(F::LastError).map(str::to_owned),
            boot_interface: node.interface(F::BootInterface).to_owned(),
            extra: node.record[F::Extra].clone(),
        }
    }
}

impl Simulator {
    pub fn new(config: Config) -> Result<Self, Error> {
        Ok(Self { site: Arc::new(Site::new(config)?) })
    }

    /// Serves Ironic and `/admin` on a free loopback port, from a thread of its own. It works with
    /// or without an async runtime around it.
    pub fn start(&self) -> io::Result<Running> {
        Running::start(self.clone())
    }

    /// Serves Ironic and `/admin`, with no login, until the future is dropped.
    pub async fn serve(&self, listener: TcpListener) -> io::Result<()> {
        self.serve_with(listener, shell::service(self.site.clone(), self.local_access(&[]))).await
    }

    /// Serves only rules, waits and the journal, and passes all other requests on.
    #[doc(hidden)]
    pub async fn relay(&self, listener: TcpListener, upstream: Upstream) -> io::Result<()> {
        let router = shell::relay::router(self.site.clone(), self.local_access(&[]), upstream);
        self.serve_with(listener, Service::new(router)).await
    }

    fn serve_with(&self, listener: TcpListener, service: Service) -> BoxFuture<'_, io::Result<()>> {
        Box::pin(async {
            // The open connections end when this future is dropped, and the sender with it.
            let (_serving, dropped) = oneshot::channel::<()>();
            let (listener, stop) = (Room::new().listener(listener), dropped.map(drop).boxed());
            tokio::select! {
                served = process::serve(listener, service, stop) => served,
                never = self.site.keep_time() => never,
            }
        })
    }

    pub(crate) fn local_access(&self, hosts: &[String]) -> Access {
        Access::local(hosts).published_at(self.site.main.config().public_url.as_deref())
    }

    /// Ironic and `/admin` as a tower service, for use in process with the manual or auto clock.
    ///
    /// A request reaches the world when its future is first polled. One that a rule holds stays
    /// pending until the clock or a release lets it through, and lands even if its future has
    /// been dropped. One that a rule drops gets a response whose body fails.
    pub fn router(&self) -> Router {
        Router::new().fallback_service(self.service())
    }

    /// The same, and faster.
    #[doc(hidden)]
    pub fn service(&self) -> Service {
        shell::service(self.site.clone(), Access::default())
    }

    pub fn now(&self) -> Timestamp {
        self.site.main.with(|world| world.now())
    }

    /// When work in progress, a delayed request or a restart next moves. Paused work never does.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.site.main.with(|world| world.next_deadline())
    }

    /// Moves the manual or auto clock forward to `time`, doing all work that is due by then.
    pub fn advance_to(&self, time: Timestamp) {
        self.site.main.with(|world| world.advance_to(time));
    }

    /// Like [`Self::advance_to`], and gives the names of the nodes that were worked on.
    #[doc(hidden)]
    pub fn advance_and_name(&self, time: Timestamp) -> Vec<String> {
        let mut names = Vec::new();
        let tell = |node: &Node| names.extend(node.name().map(str::to_owned));
        self.site.main.with(|world| world.advance_and_tell(time, tell));
        names
    }

    /// A number that grows whenever anything may have changed. Reads leave it alone.
    pub fn revision(&self) -> u64 {
        self.site.main.with(|world| world.revision)
    }

    pub fn add_rule(&self, rule: Rule) -> Result<ActiveRule, Error> {
        self.site.main.with(|world| world.add_rule(rule))
    }

    /// Removes the rule with this ID or name, and releases what it holds.
    pub fn remove_rule(&self, id_or_name: &str) -> Result<(), Error> {
        self.site.main.with(|world| world.remove_rule(id_or_name))
    }

    pub fn configure(&self, patch: SettingsPatch) -> Result<Settings, Error> {
        self.site.main.with(|world| world.configure(patch).cloned())
    }

    pub fn restart(&self, restart: Restart) -> Result<(), Error> {
        self.site.main.with(|world| world.restart(restart))
    }

    /// The whole world as JSON, passwords included.
    pub fn snapshot(&self) -> Result<String, Error> {
        snapshot::write(self.site.main.saved())
    }

    /// Goes back to a snapshot. One that is refused changes nothing.
    pub fn restore(&self, snapshot: &str) -> Result<(), Error> {
        self.site.main.restore(snapshot::read(snapshot.as_bytes())?)
    }

    /// A snapshot with no journal, for [`Self::restore_database`].
    pub fn backup_database(&self) -> Result<String, Error> {
        let mut saved = self.site.main.saved();
        (saved.journal.reads, saved.journal.changes) = Default::default();
        snapshot::write(saved)
    }

    /// Restarts Ironic with the database of a snapshot. The servers, the rules and the time stay as
    /// they are, and work that was under way in the snapshot fails.
    pub fn restore_database(&self, snapshot: &str) -> Result<(), Error> {
        let backup = snapshot::read(snapshot.as_bytes())?;
        self.site.main.with(|world| world.restore_database(backup))
    }

    /// The journal's entries after the one numbered `seq`; the first is numbered 1.
    pub fn journal_after(&self, seq: u64) -> Vec<Entry> {
        self.site.main.with(|world| world.entries(None, seq).collect())
    }

    /// All nodes, oldest first.
    pub fn nodes(&self) -> Vec<NodeSummary> {
        self.site
            .main
            .with(|world| world.nodes.rows().values().map(|node| NodeSummary::of(node)).collect())
    }

    /// The node with this name or UUID.
    pub fn node(&self, ident: &str) -> Option<NodeSummary> {
        self.site.main.with(|world| Some(NodeSummary::of(&world.nodes[world.find_node(ident)?])))
    }

    /// Whether this node would log in to its BMC with these credentials.
    pub fn node_has_login(&self, ident: &str, username: &str, password: &str) -> bool {
        self.site.main.with(|world| world.node_has_login(ident, username, password))
    }

    /// Whether the RAID that this node is to build does not fit its server's disks.
    #[doc(hidden)]
    pub fn lacks_disks_for_raid(&self, ident: &str) -> bool {
        self.site.main.with(|world| world.find_node(ident).is_some_and(|id| world.lacks_disks(id)))
    }

    /// Whether the BMC of this node would let it in.
    pub fn node_reaches_bmc(&self, ident: &str) -> bool {
        self.site
            .main
            .with(|world| world.find_node(ident).is_some_and(|id| world.reach_bmc(id).is_ok()))
    }

    /// The server of the node with this name or UUID, even after the node has gone.
    pub fn server(&self, node: &str) -> Option<Server> {
        self.site.main.with(|world| Some(world.servers[world.server_of(node)?].shown.clone()))
    }

    /// The node with this name or UUID, as `/admin/nodes/{ident}` shows it.
    pub fn node_record(&self, ident: &str) -> Option<Value> {
        self.site.main.with(|world| world.node_record(ident))
    }

    /// The server with this ID.
    pub fn server_named(&self, id: &str) -> Option<Server> {
        self.site.main.with(|world| world.server(id).ok().cloned())
    }

    /// The server behind this BMC address. One that no node has led to yet has no ID.
    pub fn server_at(&self, address: &str) -> Option<Server> {
        self.site.main.with(|world| world.server_at(address))
    }

    /// Changes the server with this ID, or else of this node, behind Ironic's back.
    pub fn change_server(&self, id: &str, change: ServerSpec) -> Result<Server, Error> {
        self.site.main.with(|world| world.change_server(id, change).cloned())
    }

    /// `None` if the conditions hold now, and otherwise a sentence on what is seen instead.
    pub fn unmet(&self, wait: &Wait) -> Result<Option<String>, Error> {
        self.site.main.with(|world| world.unmet(wait.clone()))
    }
}
