//! Reading the operator's metrics, as Prometheus does.

use serde_json::json;
use tempfile::TempDir;

use super::{Lab, eventually};

pub struct Scraper {
    pub url: String,
    pub token: String,
    pub http: reqwest::Client,
}

/// It trusts any certificate, as scrapers of the self-signed one do.
pub fn trusting_client() -> reqwest::ClientBuilder {
    reqwest::Client::builder().no_proxy().tls_danger_accept_invalid_certs(true)
}

pub async fn lab_with_metrics(folder: &TempDir, flags: &[&str]) -> (Lab, Scraper) {
    let lab = Lab::with_operator(|command| {
        command.args(["--metrics-addr", "127.0.0.1:0"]).args(flags).env("TMPDIR", folder.path())
    })
    .await;
    let token = lab.namespace.account("scraper").await;
    let url = format!("https://{}/metrics", lab.operator.address_of("metrics").await);
    (lab, Scraper { url, token, http: trusting_client().build().unwrap() })
}

impl Scraper {
    pub async fn allow(&self, lab: &Lab) {
        let name = &lab.namespace.name;
        let binding = lab.namespace.apply(json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
            "metadata": {"name": format!("{name}-scraper")},
            "roleRef": {"kind": "ClusterRole", "name": "baremetal-operator-metrics-reader"},
            "subjects": [{"kind": "ServiceAccount", "namespace": name, "name": "scraper"}],
        }));
        binding.await;
        eventually("access", async || self.get(&self.token).await.error_for_status().ok()).await;
    }

    pub async fn get(&self, token: &str) -> reqwest::Response {
        self.http.get(&self.url).bearer_auth(token).send().await.unwrap()
    }

    /// Waits for the first line, which must be the last to be counted, and then demands the rest.
    pub async fn expect(&self, lines: &[String]) -> String {
        let has = |text: &str, line: &String| text.lines().any(|present| present == line);
        let scrape = async || self.get(&self.token).await.text().await.ok();
        let text = eventually(&lines[0], async || scrape().await.filter(|it| has(it, &lines[0])));
        let text = text.await;
        for line in lines {
            assert!(has(&text, line), "{line} is not in\n{text}");
        }
        text
    }
}
