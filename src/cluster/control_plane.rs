//! A Kubernetes with no nodes: etcd, the API server, and the controllers that delete things.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, anyhow};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::Authority;
use crate::keeper::{self, Kept, Output};

pub const API_SERVER: &str = "kube-apiserver";
const CONTROLLERS: &str = "kube-controller-manager";
const INSTALL: &str = "micromamba create -p ~/kube -c conda-forge kubernetes-server etcd && \
    export KUBEBUILDER_ASSETS=~/kube/bin";
/// Sockets in the folder, so that no other user can reach etcd, which has no login. etcd wants a
/// port in their names.
const ETCD: &str = "unix://etcd:0";
const ETCD_PEER: &str = "unix://peer:0";

pub struct ControlPlane {
    etcd: PathBuf,
    api_server: PathBuf,
    controllers: Option<PathBuf>,
}

impl ControlPlane {
    pub fn find() -> anyhow::Result<Self> {
        let assets = std::env::var_os("KUBEBUILDER_ASSETS").filter(|it| !it.is_empty());
        let folders = [Vec::from_iter(assets.map(PathBuf::from)), keeper::search_path()].concat();
        let find = |name| keeper::find(name, folders.clone());
        let require = |name| {
            find(name).ok_or_else(|| {
                anyhow!(
                    "{name} is neither in KUBEBUILDER_ASSETS nor on the PATH; give --kubeconfig, \
                     or install it with: {INSTALL}"
                )
            })
        };
        let (api_server, etcd) = (require(API_SERVER)?, require("etcd")?);
        Ok(Self { etcd, api_server, controllers: find(CONTROLLERS) })
    }

    /// Gives the kubeconfig. The API server takes a few seconds more to answer.
    pub fn start(&self, kept: &mut Kept) -> anyhow::Result<PathBuf> {
        let mut etcd = Command::new(&self.etcd);
        etcd.current_dir(kept.folder()).args([
            "--data-dir=etcd",
            // Nothing of it outlasts the process.
            "--unsafe-no-fsync",
            // With one member there is nobody to hear from before the election.
            "--heartbeat-interval=10",
            "--election-timeout=100",
            &format!("--listen-client-urls={ETCD}"),
            &format!("--advertise-client-urls={ETCD}"),
            &format!("--listen-peer-urls={ETCD_PEER}"),
            &format!("--initial-advertise-peer-urls={ETCD_PEER}"),
            &format!("--initial-cluster=default={ETCD_PEER}"),
        ]);
        kept.start("etcd", &etcd, Output::Logged)?;

        // The API server cannot choose a port itself.
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        write_files(kept.folder(), port).context("cannot make certificates")?;
        let mut server = Command::new(&self.api_server);
        server.current_dir(kept.folder()).args([
            &format!("--etcd-servers={}", ETCD.replace("://", ":")),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--client-ca-file=server.ca",
            "--authorization-mode=RBAC",
            "--service-account-key-file=server.crt",
            "--service-account-signing-key-file=server.key",
            "--service-account-issuer=https://127.0.0.1",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--endpoint-reconciler-type=none",
            "--disable-admission-plugins=ServiceAccount",
        ]);
        kept.start(API_SERVER, &server, Output::Logged)?;
        Ok(kept.folder().join("kubeconfig"))
    }

    /// Only once the CRDs are there, since it looks for new kinds every 30 seconds.
    pub fn start_controllers(&self, kept: &mut Kept) -> anyhow::Result<()> {
        let Some(program) = &self.controllers else {
            tracing::warn!("without {CONTROLLERS}, owned objects and deleted namespaces stay");
            return Ok(());
        };
        let mut controllers = Command::new(program);
        controllers.current_dir(kept.folder()).args([
            "--kubeconfig=kubeconfig",
            "--controllers=garbagecollector,namespace",
            "--leader-elect=false",
            "--secure-port=0",
        ]);
        kept.start(CONTROLLERS, &controllers, Output::Logged)
    }
}

/// The server's certificate, and a kubeconfig with an administrator's.
fn write_files(folder: &Path, port: u16) -> anyhow::Result<()> {
    let authority = Authority::new()?;
    authority.write_server(folder, "server")?;
    let admin = authority.administrator()?;
    let data = |pem: String| BASE64_STANDARD.encode(pem);
    let url = format!("https://127.0.0.1:{port}");
    let cluster = json!({"server": url, "certificate-authority-data": data(authority.pem())});
    let user = json!({"client-certificate-data": data(admin.0), "client-key-data": data(admin.1)});
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "pyrite",
        "clusters": [{"name": "pyrite", "cluster": cluster}],
        "users": [{"name": "admin", "user": user}],
        "contexts": [{"name": "pyrite", "context": {"cluster": "pyrite", "user": "admin"}}],
    });
    Ok(std::fs::write(folder.join("kubeconfig"), kubeconfig.to_string())?)
}
