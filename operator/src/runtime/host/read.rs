//! Finding out what a decision asks for.

use std::net::SocketAddr;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;
use std::time::Duration;

use pyrite_api_spec::wire::Node;

use pyrite_provisioner::{Error, Server};
use uuid::Uuid;

use super::{Onward, Reconcile, rest, retry, servers_of};
use crate::host::{Fact, Lookup, host_of_node, node_name};
use crate::runtime::nodes::Recheck;
use crate::seam::{Key, Kind, Object};

const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(5);

fn answer<T>(reply: Result<T, Error>) -> Onward<T> {
    reply.map_or_else(retry, Continue)
}

/// A driver without the interface has nothing to list. Most hosts can go on without the answer.
fn listing<T>(reply: Result<Vec<T>, Error>) -> Option<Vec<T>> {
    match reply {
        Err(Error::Refused(_)) => Some(Vec::new()),
        reply => reply.inspect_err(|error| tracing::debug!("cannot read firmware: {error}")).ok(),
    }
}

/// No seam stands for the resolver, since only `IRONIC_EXTERNAL_URL_V6` leads here.
async fn is_ipv6(name: &str) -> bool {
    let found = tokio::time::timeout(LOOK_UP_TIMEOUT, tokio::net::lookup_host((name, 0))).await;
    matches!(
        found.map(|it| it.map(|mut addresses| addresses.next())),
        Ok(Ok(Some(SocketAddr::V6(_))))
    )
}

impl Reconcile<'_> {
    pub(super) async fn read(&mut self, fact: Fact) -> Onward {
        let (context, key) = (self.context, self.key);
        let ironic = &context.ironic;
        self.confirmed &= matches!(fact, Fact::Slot | Fact::Shared(_) | Fact::MacRival);
        let facts = &mut self.seen.facts;
        match fact {
            Fact::Node => {
                let node = answer(self.find_node().await)?;
                self.saw_node(node);
            }
            Fact::Namesake => match ironic.node_named(&key.name).await {
                // A bare name such as `validate` is one of Ironic's routes.
                Err(Error::Refused(_)) => facts.namesake = Some(None),
                reply => facts.namesake = Some(answer(reply)?),
            },
            Fact::MacRival => {
                facts.mac_rival = Some(context.state.lock().mac_rival_of(&self.seen.raw))
            }
            Fact::BmcRivals => {
                let (hosts, mut rivals) =
                    (context.state.lock().bmc_rivals_of(&self.seen.raw), Vec::new());
                for host in hosts {
                    let known = context.state.lock().nodes.node_of(&Key::of(&host));
                    let node = match known {
                        Some(node) => Some(Node::clone(&node)),
                        None => answer(ironic.node_named(&node_name(&Key::of(&host))).await)?,
                    };
                    rivals.push((host, node));
                }
                facts.bmc_rivals = Some(rivals);
            }
            Fact::Occupant => self.seen.facts.occupant = Some(answer(self.find_occupant().await)?),
            Fact::MacOwner(mac) => {
                let owner = match answer(ironic.port_with(&mac).await)? {
                    Some(port) => answer(ironic.node(port.node_uuid).await)?,
                    None => None,
                };
                facts.mac_owners.insert(mac, owner);
            }
            Fact::Ports(node) => facts.ports = Some(answer(ironic.ports_of(node).await)?),
            Fact::Inventory(node) => facts.inventory = Some(answer(ironic.inventory(node).await)?),
            Fact::Obstacles(node) => {
                facts.obstacles = Some(answer(ironic.deployment_obstacles(node).await)?)
            }
            Fact::Bios(node) => facts.bios = Some(listing(ironic.bios_settings(node).await)),
            Fact::Firmware(node) => {
                facts.firmware = Some(listing(ironic.firmware_components(node).await))
            }
            Fact::Media(node) => {
                self.seen.facts.media =
                    Some(self.bmc_answer(node, ironic.virtual_media(node).await)?);
            }
            Fact::BmcSubscriptions(node) => {
                let found = self.bmc_answer(node, ironic.subscriptions(node).await)?;
                self.seen.facts.bmc_subscriptions = Some(found);
            }
            Fact::IsIpv6(name) => facts.is_ipv6 = Some(is_ipv6(&name).await),
            Fact::Object(kind, name) => self.read_object(kind, name).await?,
            Fact::Shared(name) => {
                let shared = context.state.lock().is_shared(&Key::new(&key.namespace, &name), key);
                facts.shared.insert(name, shared);
            }
            Fact::Slot => match context.state.lock().request_slot(key) {
                None => return rest(),
                granted => facts.slot = granted,
            },
        }
        Continue(())
    }

    /// A BMC's failure is a fact like any other.
    fn bmc_answer<T>(&self, node: Uuid, reply: Result<T, Error>) -> Onward<Result<T, String>> {
        match reply {
            Err(Error::Refused(why) | Error::Failed(why) | Error::NotFound(why)) => {
                Continue(Err(why))
            }
            Err(Error::Busy(_)) => {
                self.context.state.lock().nodes.recheck(node, Recheck { wake: true, busy: false });
                rest()
            }
            reply => Continue(Ok(answer(reply)?)),
        }
    }

    async fn read_object(&mut self, kind: Kind, name: String) -> Onward {
        let found = self.get(kind, &name).await?;
        self.saw_object(kind, name, found);
        Continue(())
    }

    pub(super) async fn read_host(&mut self) -> Onward {
        match self.get(Kind::HOST, &self.key.name).await? {
            Some(host) => self.adopt_host(host),
            None => rest(),
        }
    }

    pub(super) fn saw_object(&mut self, kind: Kind, name: String, found: Option<Object>) {
        if let Some(object) = &found {
            self.context.state.lock().refresh(kind, object, Some(self.key));
        }
        self.seen.facts.objects.insert((kind, name), Lookup::live(found));
    }

    pub(super) fn saw_node(&mut self, node: Option<Node>) {
        let node = node.map(Arc::new);
        if let Some(node) = &node {
            let mut state = self.context.state.lock();
            state.nodes.record(self.key, node);
            if !state.occupants(Server::of(node).as_slice(), self.key).is_empty() {
                self.seen.facts.occupant.take_if(|it| it.is_none());
            }
        }
        self.seen.facts.node = Some(Lookup::live(node));
    }

    async fn get(&self, kind: Kind, name: &str) -> Onward<Option<Object>> {
        match self.context.get(kind, Key::new(&self.key.namespace, name)).await {
            Ok(found) => Continue(found),
            Err(failure) => {
                self.context.count(|metrics| metrics.read_failed(&self.seen.raw, kind, name));
                retry(failure)
            }
        }
    }

    async fn find_occupant(&self) -> Result<Option<Node>, Error> {
        let (state, ironic) = (&self.context.state, &self.context.ironic);
        let servers = servers_of(&self.seen.raw, &self.seen.facts);
        let is_occupant = |node: &Node| {
            let is_on = |its: Server| {
                servers.iter().any(|it| it.may_be(&its) && state.lock().occupies(&node.status, it))
            };
            Server::of(node).is_some_and(is_on)
                && node.status.name.as_deref() != Some(&node_name(self.key))
        };
        let mut suspects = state.lock().occupants(&servers, self.key);
        if state.lock().nodes.lacks_servers() {
            let listed = ironic.node_drivers().await?;
            state.lock().nodes.learn_servers(&listed);
            suspects =
                listed.iter().filter(|it| is_occupant(it)).map(|it| it.status.uuid).collect();
        }
        for uuid in suspects {
            let found = Vec::from_iter(ironic.node(uuid).await?);
            state.lock().nodes.learn_servers(&found);
            if let Some(node) = found.into_iter().find(is_occupant) {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// By the watcher's ID, by the stored ID, then by name. Only the last can prove absence.
    async fn find_node(&self) -> Result<Option<Node>, Error> {
        let watched = self.context.state.lock().nodes.status_of(self.key).map(|status| status.uuid);
        let stored = self.seen.raw["status"]["provisioning"]["ID"].as_str();
        let stored =
            stored.and_then(|id| Uuid::try_parse(id).ok()).filter(|id| Some(*id) != watched);
        for uuid in watched.into_iter().chain(stored) {
            let found = self.context.ironic.node(uuid).await?;
            // A status copied from another host names that host's node, which is not ours to touch.
            let owner = found.as_ref().and_then(|node| host_of_node(node.status.name.as_deref()?));
            match found {
                Some(node) if owner.is_none_or(|owner| owner == *self.key) => {
                    return Ok(Some(node));
                }
                Some(_) => {}
                None => drop(self.context.state.lock().nodes.remove(uuid)),
            }
        }
        self.context.ironic.node_named(&node_name(self.key)).await
    }
}
