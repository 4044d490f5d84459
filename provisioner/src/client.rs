//! Typed requests, version negotiation and paging.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use pyrite_api_spec::Microversion;
use pyrite_api_spec::routes::RESERVED_NODE_NAMES;
use pyrite_api_spec::wire::{
    BiosSetting, FirmwareComponent, Node, NodeStatus, Port, Subscription, Verdict, VirtualMedia,
};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};
use tower::ServiceExt;
use uuid::Uuid;

use crate::error::found;
use crate::{Call, Error, Reply, Transport};

const READ_VIRTUAL_MEDIA: Microversion = Microversion::new(93);
/// The versions that we speak, oldest first. Each adds something that we use.
const SPOKEN: [Microversion; 5] = [
    Microversion::new(89),
    READ_VIRTUAL_MEDIA,
    Microversion::DISABLE_POWER_OFF,
    Microversion::NODE_HEALTH,
    Microversion::ABORT_DEPLOYMENT,
];
const STATUS_FIELDS: &str = "uuid,name,provision_state,target_provision_state,\
    provision_updated_at,power_state,target_power_state,reservation,last_error,maintenance,fault,\
    maintenance_reason,boot_interface,clean_step,deploy_step,service_step";
const PORT_FIELDS: &str = "uuid,address,node_uuid,pxe_enabled";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// How often a listing starts over because its marker was deleted under it.
const LISTING_ATTEMPTS: usize = 3;

/// A client for one Ironic. Clones share what was negotiated.
#[derive(Clone)]
pub struct Client {
    transport: Transport,
    peer: Arc<Mutex<Peer>>,
}

#[derive(Clone, Copy)]
struct Peer {
    version: Microversion,
    /// Set for a client that wants all that Ironic can show, and not only what the operations use.
    reads_everything: bool,
    /// False at first and after a lost connection: a restarted Ironic answers before it can work.
    ready: bool,
}

#[derive(Deserialize)]
struct Page<T> {
    #[serde(
        alias = "nodes",
        alias = "ports",
        alias = "drivers",
        alias = "portgroups",
        alias = "conductors",
        alias = "bios",
        alias = "firmware"
    )]
    items: Vec<T>,
    next: Option<String>,
}

impl Client {
    pub fn new(transport: Transport) -> Self {
        let peer = Peer { version: SPOKEN[0], reads_everything: false, ready: false };
        Self { transport, peer: Arc::new(Mutex::new(peer)) }
    }

    /// A client for [`Self::read`] and [`Self::list`], at the newest version that both sides know.
    #[doc(hidden)]
    pub fn reading_everything(transport: Transport) -> Self {
        let client = Self::new(transport);
        client.peer.lock().reads_everything = true;
        client
    }

    fn spoken_up_to(&self, maximum: &str) -> Option<Microversion> {
        let maximum: Microversion = maximum.parse().ok()?;
        let spoken = SPOKEN.into_iter().rfind(|spoken| *spoken <= maximum)?;
        Some(if self.peer.lock().reads_everything {
            maximum.min(Microversion::NEWEST)
        } else {
            spoken
        })
    }

    /// The version in use. Every reply names Ironic's maximum, so this follows an upgrade or
    /// downgrade without further requests.
    pub fn version(&self) -> Microversion {
        self.peer.lock().version
    }

    /// Agrees on a version and checks that Ironic has drivers. Reads do this when it is due.
    pub async fn negotiate(&self) -> Result<Microversion, Error> {
        if self.peer.lock().ready {
            return Ok(self.version());
        }
        let not_ironic = |error| match error {
            Error::Unavailable(_) => error,
            other => Error::Unavailable(format!("the endpoint is not a usable Ironic: {other}")),
        };
        let root = self.exchange(Method::GET, "/v1/", None, None).await.map_err(not_ironic)?;
        let root = parse::<Value>(&root)?;
        let maximum = root["version"]["version"].as_str().and_then(|it| self.spoken_up_to(it));
        let version = maximum.ok_or_else(|| {
            Error::Unavailable(format!("it does not offer API version {} or newer", SPOKEN[0]))
        })?;
        self.peer.lock().version = version;
        let drivers = self.send(Method::GET, "/v1/drivers", None).await.map_err(not_ironic)?;
        if parse::<Page<IgnoredAny>>(&drivers)?.items.is_empty() {
            return Err(Error::Unavailable("it has no drivers yet".into()));
        }
        self.peer.lock().ready = true;
        Ok(version)
    }

    pub async fn node(&self, uuid: Uuid) -> Result<Option<Node>, Error> {
        self.read_node(&format!("/v1/nodes/{uuid}"), |node: &Node| node.status.uuid == uuid).await
    }

    /// The node with exactly this name. Ironic reads some names as UUIDs or as routes, and
    /// whatever it finds that way is not the node asked for.
    pub async fn node_named(&self, name: &str) -> Result<Option<Node>, Error> {
        if RESERVED_NODE_NAMES.contains(&name) {
            return Ok(None);
        }
        self.negotiate().await?;
        let path = format!("/v1/nodes/{}", utf8_percent_encode(name, ESCAPED));
        match self.send(Method::GET, &path, None).await {
            Ok(body) => {
                let node: Node = parse(&body)?;
                Ok((node.status.name.as_deref() == Some(name)).then_some(node))
            }
            Err(Error::NotFound(_)) => Ok(None),
            // A name that Ironic does not allow belongs to no node.
            Err(Error::Refused(why)) if why.contains("name") => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn node_status(&self, uuid: Uuid) -> Result<Option<NodeStatus>, Error> {
        let path = format!("/v1/nodes/{uuid}?fields={}", self.status_fields().await?);
        self.read_node(&path, |status: &NodeStatus| status.uuid == uuid).await
    }

    /// Every node, over as many pages as it takes.
    pub async fn node_statuses(&self) -> Result<Vec<NodeStatus>, Error> {
        self.list(&format!("/v1/nodes?fields={}", self.status_fields().await?)).await
    }

    /// Every node, with only its name, its state and the settings of its driver.
    pub async fn node_drivers(&self) -> Result<Vec<Node>, Error> {
        self.list("/v1/nodes?fields=uuid,name,provision_state,driver_info").await
    }

    pub async fn ports_of(&self, node: Uuid) -> Result<Vec<Port>, Error> {
        self.list(&format!("/v1/ports?fields={PORT_FIELDS}&node_uuid={node}")).await
    }

    pub async fn port_with(&self, mac: &str) -> Result<Option<Port>, Error> {
        let mac = utf8_percent_encode(mac, ESCAPED);
        Ok(self.list(&format!("/v1/ports?fields={PORT_FIELDS}&address={mac}")).await?.pop())
    }

    /// What inspection found, as `inventory` and `plugin_data`.
    pub fn inventory(&self, node: Uuid) -> BoxFuture<'_, Result<Option<Value>, Error>> {
        Box::pin(async move { found(self.read(&format!("/v1/nodes/{node}/inventory")).await) })
    }

    /// As Ironic last read them from the BMC.
    pub async fn bios_settings(&self, node: Uuid) -> Result<Vec<BiosSetting>, Error> {
        self.list(&format!("/v1/nodes/{node}/bios?detail=true")).await
    }

    pub async fn firmware_components(&self, node: Uuid) -> Result<Vec<FirmwareComponent>, Error> {
        self.list(&format!("/v1/nodes/{node}/firmware")).await
    }

    /// Asks the BMC.
    pub async fn virtual_media(&self, node: Uuid) -> Result<Vec<VirtualMedia>, Error> {
        if self.negotiate().await? < READ_VIRTUAL_MEDIA {
            return Err(Error::Refused(format!(
                "reading virtual media needs API {READ_VIRTUAL_MEDIA}"
            )));
        }
        self.read(&format!("/v1/nodes/{node}/vmedia")).await
    }

    /// Asks the BMC, once for the list and once for each entry.
    pub async fn subscriptions(&self, node: Uuid) -> Result<Vec<Subscription>, Error> {
        let passthru = format!("/v1/nodes/{node}/vendor_passthru?method=");
        let all: Value = self.read(&format!("{passthru}get_all_subscriptions")).await?;
        let links = all["Members"].as_array().into_iter().flatten();
        let mut subscriptions = Vec::new();
        for link in links.filter_map(|member| member["@odata.id"].as_str()) {
            let id = link.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            // Ironic takes this argument only in a body.
            let (path, body) =
                (format!("{passthru}get_subscription"), serde_json::json!({"id": id}));
            subscriptions.push(parse(&self.send(Method::GET, &path, Some(body)).await?)?);
        }
        Ok(subscriptions)
    }

    /// Why the node cannot be deployed. Empty if it can.
    pub async fn deployment_obstacles(&self, node: Uuid) -> Result<Vec<String>, Error> {
        let mut verdicts: BTreeMap<String, Verdict> =
            self.read(&format!("/v1/nodes/{node}/validate")).await?;
        let obstacle = |interface| {
            let verdict = verdicts.remove(interface).filter(|it| it.result != Some(true))?;
            Some(format!("{interface}: {}", verdict.reason.unwrap_or_default()))
        };
        Ok(["boot", "deploy"].into_iter().filter_map(obstacle).collect())
    }

    /// Sends one write, once.
    pub async fn perform(&self, call: &Call) -> Result<Reply, Error> {
        let (method, path, body) = call.request();
        let reply = self.send(method, &path, body).await?;
        if matches!(call, Call::Subscribe { .. }) {
            return Ok(Reply::Subscription(parse::<Subscription>(&reply)?.id));
        }
        if !matches!(call, Call::Enroll(_) | Call::Patch(..)) {
            return Ok(Reply::Nothing);
        }
        let mut node: Node = parse(&reply)?;
        // The reply was made under the request's own lock, which is gone by now.
        node.status.reservation = None;
        Ok(Reply::Node(Box::new(node)))
    }

    async fn status_fields(&self) -> Result<String, Error> {
        let has_health = self.negotiate().await? >= Microversion::NODE_HEALTH;
        Ok(format!("{STATUS_FIELDS}{}", if has_health { ",health" } else { "" }))
    }

    async fn read_node<T: DeserializeOwned>(
        &self,
        path: &str,
        is_the_node: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, Error> {
        match found(self.read(path).await)? {
            Some(node) if !is_the_node(&node) => {
                Err(Error::Unavailable(format!("{path} answered with something else")))
            }
            node => Ok(node),
        }
    }

    /// The items of every page, with all their fields. The path must have a query.
    #[doc(hidden)]
    pub fn records<'a>(
        &'a self,
        path: &'a str,
    ) -> BoxFuture<'a, Result<Vec<Map<String, Value>>, Error>> {
        Box::pin(self.list(path))
    }

    async fn read<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.negotiate().await?;
        parse(&self.send(Method::GET, path, None).await?)
    }

    async fn list<T: DeserializeOwned>(&self, first_page: &str) -> Result<Vec<T>, Error> {
        for _ in 0..LISTING_ATTEMPTS {
            let mut page: Page<T> = self.read(first_page).await?;
            let mut items = Vec::new();
            loop {
                items.append(&mut page.items);
                let Some(next) = page.next else { return Ok(items) };
                match found(self.read::<Page<T>>(&next_page(first_page, &next)?).await)? {
                    // A page that points at itself would be followed for ever.
                    Some(following) if following.next.as_ref() != Some(&next) => page = following,
                    _ => break,
                }
            }
        }
        Err(Error::Unavailable(format!("the pages of {first_page} keep changing")))
    }

    async fn send(&self, method: Method, path: &str, body: Option<Value>) -> Result<Bytes, Error> {
        self.exchange(method, path, body, Some(self.version())).await
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
        version: Option<Microversion>,
    ) -> Result<Bytes, Error> {
        let mut request = Request::builder().method(method).uri(path);
        request = request.header(ACCEPT, "application/json");
        if let Some(version) = version {
            request = request.header(Microversion::HEADER, version.to_string());
        }
        if body.is_some() {
            request = request.header(CONTENT_TYPE, "application/json");
        }
        let body = body.map(|body| Bytes::from(body.to_string())).unwrap_or_default();
        let request = request.body(body).map_err(|error| Error::Refused(error.to_string()))?;

        let reply = self.transport.clone().oneshot(request).await.map_err(|error| {
            self.peer.lock().ready = false;
            let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |cause| {
                cause.source()
            });
            Error::Unavailable(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
        })?;
        let (head, body) = reply.into_parts();
        let maximum =
            head.headers.get(Microversion::MAXIMUM_HEADER).and_then(|it| it.to_str().ok());
        let offered = maximum.map(|it| self.spoken_up_to(it));
        match offered {
            Some(Some(offered)) => self.peer.lock().version = offered,
            Some(None) => self.peer.lock().ready = false,
            None => {}
        }
        match head.status {
            status if status.is_success() => Ok(body),
            _ if version.is_some() && offered.is_some_and(|offered| offered < version) => {
                Err(Error::Unavailable("its newest API version has gone down".into()))
            }
            status => Err(Error::from_reply(status, &body)),
        }
    }
}

/// Takes only the position from `next`: behind a proxy its host is wrong, and it drops filters.
fn next_page(first_page: &str, next: &str) -> Result<String, Error> {
    let query = next.split_once('?').map_or("", |(_, query)| query);
    let marker = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "marker");
    let (_, marker) =
        marker.ok_or_else(|| Error::Unavailable("a page's next link has no marker".into()))?;
    Ok(format!("{first_page}&marker={}", utf8_percent_encode(&marker, ESCAPED)))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(body)
        .map_err(|error| Error::Unavailable(format!("its reply is unreadable: {error}")))
}
