//! Who may use a listener: the admin token, and the defences against web pages.
//!
//! A page on another origin can send requests, though not read the replies; browsers mark those
//! with `Origin` or `Sec-Fetch-Site`. A page whose own name has been pointed at this machine (DNS
//! rebinding) counts as the same origin, and only its `Host` gives it away.

use std::net::IpAddr;

use axum::extract::Request;
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderMap, Uri};
use sha2::{Digest, Sha256};

use super::{Api, Logins};
use crate::Error;

/// Nobody can register a name below these.
const PRIVATE_DOMAINS: [&str; 4] = [".localhost", ".internal", ".svc", ".cluster.local"];
const PAGE: &str = "/admin/ui";

/// The default lets in anyone but a page on another origin.
#[derive(Default)]
pub struct Access {
    pub token: Option<Token>,
    pub logins: Option<Logins>,
    /// Whether the listener speaks TLS.
    pub is_secured: bool,
    /// The public names that are ours. `None` trusts any, for a router that no browser can reach.
    hosts: Option<Vec<String>>,
    /// The host and port of the public URL, which a proxy may not pass on as `Host`.
    public: Option<Authority>,
}

/// Only its digest is kept, so the time of a comparison tells nothing about it.
pub struct Token([u8; 32]);

impl Token {
    pub fn new(text: &str) -> Result<Self, Error> {
        let token = text.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let problem = "must hold the token alone: one word of ASCII letters, digits and signs";
            return Err(Error::Invalid(problem.to_owned()));
        }
        Ok(Self(Sha256::digest(token).into()))
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), Error> {
        let given = text(headers, AUTHORIZATION.as_str()).and_then(|it| it.split_once(' '));
        let sentence = match given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, token)) if Sha256::digest(token.trim())[..] == self.0 => return Ok(()),
            Some(_) => "the admin token is wrong",
            None => "the admin API needs its token, as `Authorization: Bearer TOKEN`",
        };
        Err(Error::Unauthorized(sentence.to_owned()))
    }
}

/// A header that is not text is there all the same, and matches nothing.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

impl Access {
    /// For a socket, which a browser can reach. `hosts` are further names of this machine.
    pub fn local(hosts: &[String]) -> Self {
        let normal = |host: &String| host.trim_end_matches('.').to_ascii_lowercase();
        Self { hosts: Some(hosts.iter().map(normal).collect()), ..Self::default() }
    }

    pub fn published_at(self, public_url: Option<&str>) -> Self {
        let public = public_url.and_then(|url| url.parse::<Uri>().ok()?.into_parts().authority);
        Self { public, ..self }
    }

    /// Refuses a request that a stranger's page has caused, or that lacks the admin token.
    pub(super) fn screen(&self, api: Api, request: &Request) -> Result<(), Error> {
        let headers = request.headers();
        if api != Api::Admin {
            // Ironic answers a read whatever its `Origin` and `Host`. A page's writes have both.
            if request.method().is_safe() || !headers.contains_key(ORIGIN) {
                return Ok(());
            }
            return self.check_origin(headers).and_then(|()| self.check_host(headers));
        }
        // A link from anywhere may lead to the page, which holds no data.
        let is_page = request.uri().path() == PAGE && request.method().is_safe();
        if !is_page {
            self.check_origin(headers)?;
        }
        match &self.token {
            Some(_) if is_page => Ok(()),
            Some(token) => token.check(headers),
            None => self.check_host(headers),
        }
    }

    fn check_origin(&self, headers: &HeaderMap) -> Result<(), Error> {
        let own = [text(headers, HOST.as_str()), self.public.as_ref().map(Authority::as_str)];
        let is_own = |origin: &str| {
            let host = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
            host.is_some_and(|host| own.iter().flatten().any(|own| own.eq_ignore_ascii_case(host)))
        };
        let is_foreign = text(headers, ORIGIN.as_str()).is_some_and(|origin| !is_own(origin))
            || matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_foreign {
            let sentence = "a web page on another origin may not drive the simulator";
            return Err(Error::Forbidden(sentence.to_owned()));
        }
        Ok(())
    }

    fn check_host(&self, headers: &HeaderMap) -> Result<(), Error> {
        let (Some(hosts), Some(given)) = (&self.hosts, text(headers, HOST.as_str())) else {
            return Ok(());
        };
        let authority = given.parse::<Authority>().map_err(|error| Error::field("Host", error))?;
        let host = authority.host().trim_end_matches('.').to_ascii_lowercase();
        let is_ours = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || !host.contains('.')
            || PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain))
            || hosts.contains(&host)
            || self.public.as_ref().is_some_and(|own| own.host().eq_ignore_ascii_case(&host));
        if is_ours {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "a web page may have pointed the name {host} here; if it is yours, start the simulator \
             with --allow-host {host}"
        )))
    }
}
