//! Reaching a simulator, and saying what to do when that fails.

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use pyrite_api_spec::admin::SEQ_HEADER;
use pyrite_api_spec::admin::routes::{Operation, ROUTES};
use pyrite_scenario::printable;
use reqwest::{RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

use super::call::Call;
use crate::Failure;
use crate::access::{Access, TOKEN_VARIABLE};

const REPLY_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The simulator, or a sandbox in it
    #[arg(long, global = true, env = "PYRITE_URL", hide_env_values = true)]
    #[arg(default_value = "http://127.0.0.1:6385")]
    url: String,
    /// Act on this sandbox
    #[arg(long, global = true, env = "PYRITE_SANDBOX", value_name = "NAME")]
    sandbox: Option<String>,
    #[command(flatten)]
    access: Access,
}

impl Connection {
    /// The simulator's own URL, and the sandbox that is meant.
    fn place(&self) -> anyhow::Result<(Url, Option<String>)> {
        let hint = "--url and PYRITE_URL take a URL such as http://127.0.0.1:6385";
        let scheme = if self.url.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{}", self.url.trim())).ok();
        let mut url = url.filter(|url| matches!(url.scheme(), "http" | "https")).context(hint)?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the admin API takes no login in its URL; give its token by --token-file"
        );
        // People paste Ironic's endpoint, and the address of the page.
        let mut path: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        let is_sandbox = |path: &[&str]| matches!(path, [.., "sandboxes", _]);
        for tail in ["ui", "admin", "v1"] {
            if path.last() == Some(&tail) && !is_sandbox(&path) {
                path.pop();
            }
        }
        let in_url = if is_sandbox(&path) { path.split_off(path.len() - 2).pop() } else { None };
        let chosen = self.sandbox.as_deref().filter(|name| !name.is_empty());
        let (path, sandbox) = (path.join("/"), chosen.or(in_url).map(str::to_owned));
        url.set_path(&path);
        url.set_query(None);
        url.set_fragment(None);
        Ok((url, sandbox))
    }
}

pub struct Client {
    http: reqwest::Client,
    root: Url,
    sandbox: Option<String>,
}

impl Client {
    pub fn new(connection: &Connection) -> anyhow::Result<Self> {
        let (root, sandbox) = connection.place()?;
        Ok(Self { http: connection.access.client(root.scheme() == "https")?, root, sandbox })
    }

    /// The address of the live page.
    pub fn page(&self) -> String {
        self.url(self.sandbox.as_deref(), ["admin", "ui"]).into()
    }

    /// The reply, which is null if it has no body.
    pub async fn ask(&self, call: &Call) -> Result<Value, Failure> {
        match self.text(call).await?.as_str() {
            "" => Ok(Value::Null),
            text => serde_json::from_str(text).map_err(|_| self.stranger("with no JSON")),
        }
    }

    pub async fn text(&self, call: &Call) -> Result<String, Failure> {
        self.reply(call).await?.text().await.map_err(|error| self.unreachable(&error))
    }

    /// The journal's newest entry, as of the reply.
    pub async fn seq(&self, call: &Call) -> Result<u64, Failure> {
        let reply = self.reply(call).await?;
        let seq = reply.headers().get(SEQ_HEADER).and_then(|seq| seq.to_str().ok()?.parse().ok());
        seq.ok_or_else(|| self.stranger("with no Pyrite-Seq"))
    }

    async fn reply(&self, call: &Call) -> Result<Response, Failure> {
        let request = self.request(call).map_err(Failure::Usage)?;
        self.send(request.timeout(REPLY_TIMEOUT + call.blocks_for)).await
    }

    pub fn request(&self, call: &Call) -> anyhow::Result<RequestBuilder> {
        let route = ROUTES.iter().find(|route| route.operation == call.operation);
        let route = route.context("the admin API has no such route")?;
        // A URL would resolve these, and so name another route.
        for name in route.path.contains('{').then_some(&call.key).into_iter().chain(&self.sandbox) {
            if matches!(name.as_str(), "" | "." | "..") {
                bail!("{name:?} is not a name");
            }
        }
        // Sandboxes do not nest.
        let is_about_sandboxes = matches!(
            call.operation,
            Operation::Sandboxes | Operation::CreateSandbox | Operation::DeleteSandbox
        );
        let sandbox = self.sandbox.as_deref().filter(|_| !is_about_sandboxes);
        let parts = route.path.split('/').skip(1);
        let mut url =
            self.url(sandbox, parts.map(|it| if it.starts_with('{') { &call.key } else { it }));
        for (name, value) in call.query.as_object().into_iter().flatten() {
            if !value.is_null() {
                url.query_pairs_mut().append_pair(name, &super::show::plain(value));
            }
        }
        let method = route.method.to_string().parse()?;
        Ok(self.http.request(method, url).body(call.body.bytes()?))
    }

    /// Only a successful reply is returned.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let reply = request.send().await.map_err(|error| self.unreachable(&error))?;
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let body: Value = reply.json().await.unwrap_or_default();
        let Some(error) = body["error"].as_str().map(printable) else {
            return Err(self.stranger(&status.to_string()));
        };
        Err(match status {
            StatusCode::UNAUTHORIZED => Failure::Usage(anyhow!(
                "the admin token is missing or wrong; give it by --token-file or {TOKEN_VARIABLE}"
            )),
            StatusCode::REQUEST_TIMEOUT => {
                let last = body["node"]["last_error"].as_str().map(printable);
                let last = last.map(|text| format!("; its last error: {text}")).unwrap_or_default();
                Failure::Run(anyhow!("{error}{last}"))
            }
            _ if status == StatusCode::CONFLICT || status.is_server_error() => {
                Failure::Run(anyhow!(error))
            }
            _ => Failure::Usage(anyhow!(error)),
        })
    }

    fn url<'a>(&self, sandbox: Option<&'a str>, parts: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            let sandbox = sandbox.into_iter().flat_map(|name| ["sandboxes", name]);
            path.pop_if_empty().extend(sandbox).extend(parts);
        }
        url
    }

    pub fn address(&self) -> &str {
        self.root.as_str().trim_end_matches('/')
    }

    pub fn stranger(&self, answer: &str) -> Failure {
        Failure::Run(anyhow!(
            "{} answered {answer}, and is no pyrite simulator; check --url or PYRITE_URL",
            self.address()
        ))
    }

    fn unreachable(&self, error: &reqwest::Error) -> Failure {
        // rustls's errors reach us only as text, inside those of three other layers.
        const ADVICE: [(&str, &str); 6] = [
            ("invalid peer certificate", "give --ca the authority of a certificate for that name"),
            ("CertificateRequired", "give a client certificate by --cert and --key"),
            ("fatal alert", "give --cert a certificate that its --client-ca has signed"),
            ("corrupt message", "it does not speak TLS, so use http://"),
            ("invalid HTTP version", "if it speaks TLS, use https://"),
            ("timed out", "check that it runs, and --url or PYRITE_URL"),
        ];
        let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        let advice = match ADVICE.iter().find(|(sign, _)| cause.contains(sign)) {
            Some((_, advice)) => advice,
            None if error.is_connect() => "start one with `pyrite sim`, or set --url or PYRITE_URL",
            None => "check that it still runs, and whether it wants https:// or --cert",
        };
        let (address, cause) = (self.address(), printable(&cause));
        Failure::Run(anyhow!("cannot reach a simulator at {address} ({cause}); {advice}"))
    }
}
