//! The operator's listeners: where they are, and what TLS they speak.

use std::path::PathBuf;

use anyhow::Context;
use pyrite_operator::process::{
    HttpsListener, Listeners, ServingCertificate, TlsPolicy, TlsVersion,
};
use tokio::net::TcpListener;

const ADDRESS: &str = "[HOST]:PORT";

#[derive(clap::Args)]
#[command(next_help_heading = "Listeners")]
#[group(skip)]
pub struct Flags {
    /// Where to serve /healthz and /readyz; 0 turns that off
    #[arg(long, env = "PYRITE_HEALTH_ADDR", default_value = ":9440", value_name = ADDRESS)]
    health_addr: String,
    /// Where to serve /metrics, by HTTPS, to those whom the cluster authorises; 0 turns that off
    #[arg(long, env = "PYRITE_METRICS_ADDR", default_value = ":8443", value_name = ADDRESS)]
    metrics_addr: String,
    /// Holds tls.crt and tls.key for the metrics; without them a certificate is made up
    #[arg(long, default_value_os_t = serving_certs("k8s-metrics-server"), value_name = "DIR")]
    metrics_cert_dir: PathBuf,
    /// The port of the validating webhooks; 0 turns them off
    #[arg(long, default_value_t = 9443, value_name = "PORT")]
    webhook_port: u16,
    /// Serve them here, instead of on that port of every interface
    #[arg(long, value_name = ADDRESS)]
    webhook_addr: Option<String>,
    /// Holds tls.crt and tls.key for the webhooks; without them they are off
    #[arg(long, default_value_os_t = serving_certs("k8s-webhook-server"), value_name = "DIR")]
    webhook_cert_dir: PathBuf,
    /// TLS12 or TLS13
    #[arg(long, default_value = "TLS12", value_parser = version, value_name = "VERSION")]
    tls_min_version: TlsVersion,
    /// TLS12 or TLS13
    #[arg(long, default_value = "TLS13", value_parser = version, value_name = "VERSION")]
    tls_max_version: TlsVersion,
    /// The suites of TLS 1.2, under Go's names and separated by commas
    #[arg(long, value_name = "LIST")]
    tls_cipher_suites: Option<String>,
    /// The key exchanges, such as X25519,CurveP256
    #[arg(long, value_name = "LIST")]
    tls_curve_preferences: Option<String>,
}

impl Flags {
    pub fn tls_policy(&self) -> anyhow::Result<TlsPolicy> {
        let [suites, curves] = [&self.tls_cipher_suites, &self.tls_curve_preferences]
            .map(|list| list.as_deref().unwrap_or_default());
        Ok(TlsPolicy::new(self.tls_min_version, self.tls_max_version, suites, curves)?)
    }

    pub async fn open(&self, tls: &TlsPolicy, client: kube::Client) -> anyhow::Result<Listeners> {
        let metrics = match listen("metrics", &self.metrics_addr).await.context("--metrics-addr")? {
            Some(tcp) => {
                let certificate = ServingCertificate::find_or_make(&self.metrics_cert_dir, tls)?;
                Some((HttpsListener::new(tcp, certificate), client))
            }
            None => None,
        };
        let webhooks = self.webhooks(tls).await?;
        let health = listen("health", &self.health_addr).await.context("--health-addr")?;
        Ok(Listeners { health, metrics, webhooks })
    }

    async fn webhooks(&self, tls: &TlsPolicy) -> anyhow::Result<Option<HttpsListener>> {
        if self.webhook_port == 0 {
            return Ok(None);
        }
        let Some(certificate) = ServingCertificate::find(&self.webhook_cert_dir, tls)? else {
            let folder = self.webhook_cert_dir.display();
            tracing::warn!("webhooks are off, because {folder} has no tls.crt and tls.key");
            return Ok(None);
        };
        let (flag, address) = match &self.webhook_addr {
            Some(address) => ("--webhook-addr", address.clone()),
            None => ("--webhook-port", format!(":{}", self.webhook_port)),
        };
        let tcp = listen("webhooks", &address).await.context(flag)?;
        Ok(tcp.map(|tcp| HttpsListener::new(tcp, certificate)))
    }
}

/// With no host, `address` means every interface.
async fn listen(what: &str, address: &str) -> anyhow::Result<Option<TcpListener>> {
    if address == "0" || address.is_empty() {
        return Ok(None);
    }
    let listener = match address.strip_prefix(':').and_then(|port| port.parse::<u16>().ok()) {
        Some(port) => match TcpListener::bind(("::", port)).await {
            Err(_) => TcpListener::bind(("0.0.0.0", port)).await,
            both_families => both_families,
        },
        None => TcpListener::bind(address).await,
    };
    let listener = listener
        .with_context(|| format!("cannot listen on {address}; choose another, or 0 for none"))?;
    tracing::info!("serving {what} on {}", listener.local_addr()?);
    Ok(Some(listener))
}

/// Where the Go operator's framework looks for that server's certificate.
fn serving_certs(server: &str) -> PathBuf {
    std::env::temp_dir().join(server).join("serving-certs")
}

fn version(text: &str) -> Result<TlsVersion, &'static str> {
    text.parse().map_err(|_| "give TLS12 or TLS13")
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    #[tokio::test]
    async fn a_webhook_address_in_use_is_blamed_on_its_own_flag() {
        let folder = tempfile::tempdir().unwrap();
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        std::fs::write(folder.path().join("tls.crt"), made.cert.pem()).unwrap();
        std::fs::write(folder.path().join("tls.key"), made.signing_key.serialize_pem()).unwrap();
        let taken = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let given = Flags::augment_args(clap::Command::new("operator")).get_matches_from([
            "operator".to_owned(),
            format!("--webhook-addr={}", taken.local_addr().unwrap()),
            format!("--webhook-cert-dir={}", folder.path().display()),
        ]);
        let flags = Flags::from_arg_matches(&given).unwrap();
        let error = flags.webhooks(&flags.tls_policy().unwrap()).await.err().unwrap();
        assert_eq!(error.to_string(), "--webhook-addr");
    }
}
