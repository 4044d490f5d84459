//! The token that a client shows to the simulator's admin API.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use pyrite_simulator::process::read_text;
use reqwest::header::HeaderValue;

/// There is no flag for the token itself, because others can read a command line.
pub const TOKEN_VARIABLE: &str = "PYRITE_ADMIN_TOKEN";

#[derive(clap::Args)]
pub struct AdminToken {
    /// Read the admin token from this file, and not from PYRITE_ADMIN_TOKEN
    #[arg(long, global = true, env = "PYRITE_ADMIN_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl AdminToken {
    /// The value of the `Authorization` header, if there is a token.
    pub fn authorization(&self) -> anyhow::Result<Option<HeaderValue>> {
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
