//! Finding the API server, and the way to it, as a Go program does.
//!
//! kube's own loader is not used, because it stops at a `NO_PROXY` with a spare comma.

use std::path::Path;

use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, ExecAuthCluster, Kubeconfig};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::proxy;

/// A token with only the claim `{"exp":0}`, which makes kube fetch a real one.
const EXPIRED_TOKEN: &str = ".eyJleHAiOjB9.";

/// From `file`, or else `KUBECONFIG`, `~/.kube/config` or the pod's service account.
pub fn find_cluster(file: Option<&Path>) -> Result<Config, String> {
    let mut config = match file.map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
        Ok(read) => current(&read).map_err(|why| format!("the kubeconfig is not usable: {why}"))?,
        Err(error) if file.is_some() => return Err(format!("--kubeconfig: {error}")),
        Err(error) => Config::incluster().map_err(|outside| {
            format!("no cluster to talk to; set KUBECONFIG ({error}; in a pod: {outside})")
        })?,
    };
    if config.proxy_url.is_none() {
        config.proxy_url = proxy::for_server(&config.cluster_url, |it| std::env::var(it).ok())?;
    }
    Ok(config)
}

fn current(file: &Kubeconfig) -> Result<Config, String> {
    let context = file.contexts.iter().find(|it| Some(&it.name) == file.current_context.as_ref());
    let context = context.and_then(|it| it.context.as_ref()).ok_or("it has no current context")?;
    let cluster = file.clusters.iter().find(|it| it.name == context.cluster);
    let cluster = cluster.and_then(|it| it.cluster.as_ref());
    let cluster = cluster.ok_or_else(|| format!("it has no cluster {}", context.cluster))?;
    let user = file.auth_infos.iter().find(|it| Some(&it.name) == context.user.as_ref());
    // This form has the authority's certificates, whether they are given in place or as a file.
    let loaded = ExecAuthCluster::try_from(cluster).map_err(|error| error.to_string())?;

    let server = cluster.server.as_deref().and_then(|url| url.parse::<Uri>().ok());
    let mut config = Config::new(server.ok_or("its server is not a URL")?);
    config.root_cert = loaded.certificate_authority_data.as_deref().map(roots).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify.unwrap_or_default();
    config.disable_compression = cluster.disable_compression.unwrap_or_default();
    config.tls_server_name = cluster.tls_server_name.clone();
    let proxy = cluster.proxy_url.as_deref().filter(|url| !url.is_empty());
    config.proxy_url = proxy.map(|url| proxy::parse("proxy-url", url)).transpose()?;
    config.default_namespace = context.namespace.clone().unwrap_or(config.default_namespace);
    config.auth_info = login(user.and_then(|it| it.auth_info.clone()).unwrap_or_default(), loaded);
    Ok(config)
}

fn roots(pem: &[u8]) -> Result<Vec<Vec<u8>>, &'static str> {
    let roots = CertificateDer::pem_slice_iter(pem).map(|root| root.map(|der| der.to_vec()));
    roots.collect::<Result<_, _>>().map_err(|_| "its certificate authority is not in PEM form")
}

fn login(mut user: AuthInfo, cluster: ExecAuthCluster) -> AuthInfo {
    if let Some(exec) = user.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
        exec.cluster = Some(cluster);
    }
    // Go needs neither of these to renew a token, and kube needs both.
    if let Some(oidc) = user.auth_provider.as_mut().filter(|provider| provider.name == "oidc") {
        oidc.config.entry("client-secret".into()).or_default();
        oidc.config.entry("id-token".into()).or_insert_with(|| EXPIRED_TOKEN.into());
    }
    user
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::prelude::BASE64_STANDARD;
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn a_kubeconfig_reads_as_with_kubes_own_loader() {
        let made = rcgen::generate_simple_self_signed(["cluster.test".to_owned()]).unwrap();
        let cluster = json!({
            "server": "https://cluster.test:6443/prefix",
            "certificate-authority-data": BASE64_STANDARD.encode(made.cert.pem().repeat(2)),
            "tls-server-name": "inner.test",
            "insecure-skip-tls-verify": true,
            "disable-compression": true,
            "proxy-url": "socks5://proxy.test:1080",
        });
        let user = json!({"as": "zoe", "exec": {"command": "login", "provideClusterInfo": true}});
        let context = json!({"cluster": "b", "user": "b", "namespace": "lab"});
        let file = json!({
            "current-context": "b",
            "contexts": [{"name": "a", "context": {"cluster": "a"}}, {"name": "b", "context": context}],
            "clusters": [{"name": "a", "cluster": {}}, {"name": "b", "cluster": cluster}],
            "users": [{"name": "a", "user": {}}, {"name": "b", "user": user}],
        });
        let file = Kubeconfig::from_yaml(&file.to_string()).unwrap();
        let ours = current(&file).unwrap();
        let mut kubes = Config::from_custom_kubeconfig(file, &Default::default()).await.unwrap();
        // kube's depends on the developer's `NO_PROXY`.
        kubes.proxy_url = "socks5://proxy.test:1080".parse().ok();
        assert_eq!(format!("{ours:?}"), format!("{kubes:?}"));
    }
}
