//! The way to Ironic, from files or from an `Ironic` resource, following changes to either.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use pyrite_provisioner::{Connection, Transport, Trust, http_transport};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use tower::{BoxError, ServiceExt};

use super::Unusable;
use super::files::{Latest, read_identity, read_if_present};
use crate::object::secret::bytes;
use crate::seam::{Cluster, Key, Kind, Object, Request};

const IRONIC: Kind =
    Kind { name: "Ironic", api_version: "ironic.metal3.io/v1alpha1", plural: "ironics" };
const WHAT: &str = "the connection to Ironic";

/// How to reach Ironic. Files that are absent are skipped.
pub struct IronicAccess {
    pub place: IronicPlace,
    pub timeout: Duration,
    pub ca_file: PathBuf,
    pub certificate_file: PathBuf,
    pub key_file: PathBuf,
    pub trust_anyone: bool,
}

pub enum IronicPlace {
    /// A login is in `ironic/username` and `ironic/password` under `auth_root`.
    Endpoint { url: String, auth_root: PathBuf },
    /// A resource of ironic-standalone-operator, which is read again once `kept_for` has passed.
    Resource { key: Key, kept_for: Duration },
}

/// What an [`IronicPlace`] says at present.
#[derive(Clone)]
struct Address {
    url: String,
    login: Option<(String, String)>,
    ca: Option<Vec<u8>>,
}

struct Route {
    access: IronicAccess,
    cluster: Option<Arc<dyn Cluster>>,
    transport: Latest<Connection, Transport>,
    /// Held while the resource is read, so that many requests cause one read.
    resource: Mutex<Option<(Instant, Result<Address, Unusable>)>>,
}

impl IronicAccess {
    /// Fails if the endpoint or a file is unusable now. A resource may become ready later.
    pub fn check(&self) -> Result<(), Unusable> {
        let address = match &self.place {
            IronicPlace::Endpoint { url, auth_root } => from_files(url, auth_root)?,
            IronicPlace::Resource { .. } => {
                return read_identity(&self.certificate_file, &self.key_file).map(drop);
            }
        };
        Latest::new(WHAT).get(self.connection(address), http_transport).map(drop)
    }

    /// Only a resource needs the cluster.
    pub fn into_transport(self, cluster: Option<Arc<dyn Cluster>>) -> Transport {
        let (transport, resource) = (Latest::new(WHAT), Mutex::default());
        let route = Arc::new(Route { access: self, cluster, transport, resource });
        Transport::new(tower::service_fn(move |request| {
            let route = Arc::clone(&route);
            async move { route.current().await.map_err(BoxError::from)?.oneshot(request).await }
        }))
    }

    fn connection(&self, address: Address) -> Result<Connection, Unusable> {
        let mut connection = Connection::new(address.url, self.timeout);
        connection.login = address.login;
        connection.identity = read_identity(&self.certificate_file, &self.key_file)?;
        connection.trust = match address.ca {
            _ if self.trust_anyone => Trust::Anyone,
            Some(ca) => Trust::Only(ca),
            None => read_if_present(&self.ca_file)?.map_or(Trust::System, Trust::Only),
        };
        Ok(connection)
    }
}

impl Route {
    async fn current(&self) -> Result<Transport, Unusable> {
        let address = match &self.access.place {
            IronicPlace::Endpoint { url, auth_root } => from_files(url, auth_root),
            // An Ironic that is not ready gets no request, whatever worked before.
            IronicPlace::Resource { key, kept_for } => Ok(self.resource(key, *kept_for).await?),
        };
        let connection = address.and_then(|address| self.access.connection(address));
        self.transport.get(connection, http_transport)
    }

    async fn resource(&self, key: &Key, kept_for: Duration) -> Result<Address, Unusable> {
        let mut kept = self.resource.lock().await;
        if let Some((_, address)) = kept.as_ref().filter(|(read, _)| read.elapsed() < kept_for) {
            return address.clone();
        }
        let address = self.read_resource(key).await;
        let address = address.map_err(|why| Unusable(format!("the Ironic {key}: {why}")));
        *kept = Some((Instant::now(), address.clone()));
        address
    }

    async fn read(&self, kind: Kind, key: Key) -> Result<Object, String> {
        let cluster = self.cluster.as_ref().ok_or("there is no cluster")?;
        cluster.call(Request::Get(kind, key)).await.map_err(|failure| failure.to_string())
    }

    async fn read_resource(&self, key: &Key) -> Result<Address, String> {
        let ironic = self.read(IRONIC, key.clone()).await?;
        check_ready(&ironic)?;
        let login = self.secret(key, &ironic["spec"]["apiCredentialsName"]).await?;
        let tls = self.secret(key, &ironic["spec"]["tls"]["certificateName"]).await?;
        from_resource(key, &*login.ok_or("it has no spec.apiCredentialsName")?, tls.as_deref())
    }

    async fn secret(&self, ironic: &Key, name: &Value) -> Result<Option<Object>, String> {
        let Some(name) = name.as_str().filter(|name| !name.is_empty()) else { return Ok(None) };
        if !crate::object::meta::is_object_name(name) {
            return Err(format!("{name:?} is not the name of a Secret"));
        }
        let read = self.read(Kind::SECRET, Key::new(&ironic.namespace, name));
        read.await.map(Some).map_err(|failure| format!("its Secret {name}: {failure}"))
    }
}

fn from_files(url: &str, auth_root: &Path) -> Result<Address, Unusable> {
    let folder = auth_root.join("ironic");
    let part = |name| {
        let path = folder.join(name);
        let text = read_if_present(&path)?.and_then(|bytes| String::from_utf8(bytes).ok());
        let text = text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        text.ok_or_else(|| Unusable(format!("{} is missing, empty or not text", path.display())))
    };
    // A folder that cannot be looked at is not taken for an absent one.
    let login = match folder.try_exists() {
        Ok(false) => None,
        _ => Some((part("username")?, part("password")?)),
    };
    Ok(Address { url: url.to_owned(), login, ca: None })
}

fn check_ready(ironic: &Value) -> Result<(), String> {
    let mut conditions = ironic["status"]["conditions"].as_array().into_iter().flatten();
    let present = |condition: &&Value| {
        condition["type"] == "Ready"
            && condition["observedGeneration"] == ironic["metadata"]["generation"]
    };
    match conditions.find(present) {
        Some(ready) if ready["status"] == "True" => Ok(()),
        Some(unready) => Err(format!("it is not ready: {}", unready["message"])),
        None => Err("it is not ready: its status does not cover its present spec".into()),
    }
}

fn from_resource(key: &Key, login: &Value, tls: Option<&Value>) -> Result<Address, String> {
    let part = |key| {
        let text = bytes(login, key).and_then(|bytes| String::from_utf8(bytes).ok());
        text.ok_or_else(|| format!("its credentials have no {key}"))
    };
    let scheme = if tls.is_some() { "https" } else { "http" };
    Ok(Address {
        url: format!("{scheme}://{}.{}.svc", key.name, key.namespace),
        login: Some((part("username")?, part("password")?)),
        ca: tls.and_then(|secret| bytes(secret, "tls.crt")),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_resource_with_a_certificate_is_reached_by_https_and_trusted_by_it() {
        let login = json!({"data": {"username": "dQ==", "password": "cA=="}});
        let tls = json!({"data": {"tls.crt": "Y2E="}});
        let address = from_resource(&Key::new("metal3", "ironic"), &login, Some(&tls)).unwrap();
        assert_eq!(address.url, "https://ironic.metal3.svc");
        assert_eq!(address.login, Some(("u".into(), "p".into())));
        assert_eq!(address.ca.as_deref(), Some(&b"ca"[..]));
    }

    #[test]
    fn readiness_counts_only_for_the_present_spec() {
        for (status, observed, ready) in
            [("True", 2, true), ("True", 1, false), ("False", 2, false)]
        {
            let condition =
                json!({"type": "Ready", "status": status, "observedGeneration": observed});
            let ironic =
                json!({"metadata": {"generation": 2}, "status": {"conditions": [condition]}});
            assert_eq!(check_ready(&ironic).is_ok(), ready, "{ironic}");
        }
    }
}
