//! HTTP basic authentication from an htpasswd file, as Ironic's `http_basic` does it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::AUTHORIZATION;
use http::{HeaderMap, StatusCode, Uri};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::refusal::{Origin, Refusable, Refusal};

const BCRYPT: [&str; 3] = ["$2y$", "$2a$", "$2b$"];
/// The versions, and what an agent calls, which has no password.
const PUBLIC: [&str; 4] = ["", "/v1", "/v1/lookup", "/v1/continue_inspection"];

pub struct Logins(BTreeMap<String, User>);

struct User {
    hash: String,
    /// A digest of the password, once bcrypt, which is slow on purpose, has accepted it.
    accepted: Mutex<Option<[u8; 32]>>,
}

fn is_public(uri: &Uri) -> bool {
    let path = percent_encoding::percent_decode_str(uri.path()).decode_utf8_lossy();
    let path = path.trim_end_matches('/');
    let path = path.strip_suffix(".json").or_else(|| path.strip_suffix(".xml")).unwrap_or(path);
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let node = path.strip_prefix("/v1/heartbeat/");
    PUBLIC.contains(&path) || node.is_some_and(|node| node.chars().all(is_plain))
}

fn refusal(status: StatusCode, sentence: &str) -> Refusal {
    Refusal { status, sentence: sentence.to_owned(), origin: Origin::Login }
}

fn credentials(header: &[u8]) -> Option<(String, Vec<u8>)> {
    let (scheme, encoded) = str::from_utf8(header).ok()?.trim().split_once([' ', '\t'])?;
    let pair = BASE64_STANDARD.decode(encoded.trim()).ok()?;
    let mut parts = pair.splitn(2, |&byte| byte == b':');
    let (name, password) = (str::from_utf8(parts.next()?).ok()?, parts.next()?);
    scheme.eq_ignore_ascii_case("basic").then(|| (name.to_owned(), password.to_vec()))
}

impl Logins {
    /// An error names the line and never quotes it: it may hold a password in the clear.
    pub fn parse(htpasswd: &str) -> Result<Self, Error> {
        let mut users = BTreeMap::new();
        let lines = htpasswd.lines().map(str::trim).zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            let is_bcrypt = |hash: &str| {
                BCRYPT.iter().any(|mark| hash.starts_with(mark))
                    && hash.parse::<bcrypt::HashParts>().is_ok()
            };
            let Some((name, hash)) = line.split_once(':').filter(|(_, hash)| is_bcrypt(hash))
            else {
                let problem = "is not USER:HASH with a bcrypt hash, as `htpasswd -nB USER` prints";
                return Err(Error::field(&format!("line {number}"), problem));
            };
            let user = User { hash: hash.to_owned(), accepted: Mutex::default() };
            users.entry(name.to_owned()).or_insert(user);
        }
        if users.is_empty() {
            return Err(Error::Invalid("has no user; add one with `htpasswd -nB USER`".to_owned()));
        }
        Ok(Self(users))
    }

    pub(super) async fn check(&self, uri: &Uri, headers: &HeaderMap) -> Refusable {
        if is_public(uri) {
            return Ok(());
        }
        let missing = || refusal(StatusCode::UNAUTHORIZED, "Log in with basic authentication.");
        let header = headers.get(AUTHORIZATION).ok_or_else(missing)?;
        let malformed = || refusal(StatusCode::BAD_REQUEST, "Authorization is no basic login.");
        let (name, password) = credentials(header.as_bytes()).ok_or_else(malformed)?;
        match self.0.get(&name) {
            Some(user) if user.accepts(password).await => Ok(()),
            _ => Err(refusal(StatusCode::UNAUTHORIZED, "The user or the password is wrong.")),
        }
    }
}

impl User {
    async fn accepts(&self, password: Vec<u8>) -> bool {
        let digest = Some(Sha256::digest([self.hash.as_bytes(), &password].concat()).into());
        if *self.accepted.lock() == digest {
            return true;
        }
        let hash = self.hash.clone();
        let verdict = tokio::task::spawn_blocking(move || bcrypt::verify(password, &hash)).await;
        let is_right = matches!(verdict, Ok(Ok(true)));
        if is_right {
            *self.accepted.lock() = digest;
        }
        is_right
    }
}
