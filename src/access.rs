//! What a client shows to a simulator, and whom it trusts to be one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use pyrite_provisioner::{Identity, Trust, client_config};
use pyrite_simulator::process::read_text;
use reqwest::header::{AUTHORIZATION, HeaderValue};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// There is no flag for the token itself, because others can read a command line.
pub const TOKEN_VARIABLE: &str = "PYRITE_ADMIN_TOKEN";

#[derive(clap::Args)]
pub struct Access {
    /// Read the admin token from this file, and not from PYRITE_ADMIN_TOKEN
    #[arg(long, global = true, env = "PYRITE_ADMIN_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Trust this authority or certificate, and not the system's
    #[arg(long, global = true, env = "PYRITE_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Show this client certificate
    #[arg(long, global = true, env = "PYRITE_CERT", value_name = "FILE")]
    cert: Option<PathBuf>,
    /// Its private key [default: in the certificate's file]
    #[arg(long, global = true, env = "PYRITE_KEY", value_name = "FILE")]
    key: Option<PathBuf>,
}

impl Access {
    /// A client that sends each request once, to the simulator alone, with the admin token.
    pub fn client(&self, uses_tls: bool) -> anyhow::Result<reqwest::Client> {
        let headers = self.authorization()?.map(|value| (AUTHORIZATION, value));
        let http = reqwest::Client::builder()
            .no_proxy()
            .default_headers(headers.into_iter().collect())
            .connect_timeout(CONNECT_TIMEOUT)
            .retry(reqwest::retry::never())
            .redirect(reqwest::redirect::Policy::none());
        let http = if uses_tls {
            let ca = self.ca.as_deref().map(read).transpose()?;
            let trust = ca.map_or(Trust::System, Trust::Only);
            http.tls_backend_preconfigured(client_config(&trust, self.identity()?.as_ref())?)
        } else {
            // Otherwise it would load the system's authorities, and fail where there are none.
            http.tls_certs_only([])
        };
        Ok(http.build()?)
    }

    fn identity(&self) -> anyhow::Result<Option<Identity>> {
        let Some(cert) = &self.cert else {
            ensure!(self.key.is_none(), "--key goes only with --cert");
            return Ok(None);
        };
        Ok(Some(Identity { chain: read(cert)?, key: read(self.key.as_ref().unwrap_or(cert))? }))
    }

    fn authorization(&self) -> anyhow::Result<Option<HeaderValue>> {
        let token = match &self.token_file {
            Some(path) => read_text(path).with_context(|| path.display().to_string())?,
            None => std::env::var(TOKEN_VARIABLE).unwrap_or_default(),
        };
        let token = token.trim();
        if token.is_empty() {
            ensure!(self.token_file.is_none(), "--token-file: the file is empty");
            return Ok(None);
        }
        let mut value = HeaderValue::try_from(format!("Bearer {token}"))
            .map_err(|_| anyhow!("the admin token must be one line of text, in UTF-8"))?;
        value.set_sensitive(true);
        Ok(Some(value))
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_text(path)
        .map(String::into_bytes)
        .with_context(|| format!("cannot read {}", path.display()))
}
