//! A Kubernetes with no nodes: etcd, the API server, and the controllers that delete things.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, anyhow};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose,
};
use serde_json::json;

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
        for (name, text) in files(port).context("cannot make certificates")? {
            std::fs::write(kept.folder().join(name), text)?;
        }
        let mut server = Command::new(&self.api_server);
        server.current_dir(kept.folder()).args([
            &format!("--etcd-servers={}", ETCD.replace("://", ":")),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--client-ca-file=ca.crt",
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

/// An authority, the server's certificate, and a kubeconfig with an administrator's.
fn files(port: u16) -> Result<[(&'static str, String); 4], rcgen::Error> {
    let named = |name: &str, addresses: &[&str]| {
        let addresses: Vec<_> = addresses.iter().map(ToString::to_string).collect();
        let mut params = CertificateParams::new(addresses)?;
        params.distinguished_name.push(DnType::CommonName, name);
        params.use_authority_key_identifier_extension = true;
        Ok::<_, rcgen::Error>(params)
    };
    let mut authority = named("pyrite", &[])?;
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;
    let issue = |params: CertificateParams| {
        let key = KeyPair::generate()?;
        Ok::<_, rcgen::Error>((params.signed_by(&key, &authority)?.pem(), key.serialize_pem()))
    };
    let server = issue(named(API_SERVER, &["127.0.0.1", "localhost"])?)?;
    let mut admin = named("admin", &[])?;
    admin.distinguished_name.push(DnType::OrganizationName, "system:masters");
    let admin = issue(admin)?;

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
    Ok([
        ("ca.crt", authority.pem()),
        ("server.crt", server.0),
        ("server.key", server.1),
        ("kubeconfig", kubeconfig.to_string()),
    ])
}
