//! How Ironic's HTTP client respells a URL before it asks for it.
//!
//! The crate `url` follows the browsers' rules, which differ: they drop `:80` and keep `%2E`.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use regex::{Captures, Regex};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_LOGIN: &str = "!$&'()*+,;=:";
const IN_PATH: &str = "!$&'()*+,;=:@/";
const IN_QUERY: &str = "!$&'()*+,;=:@/?";

static PARTS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?xs) ^ (?<scheme> (?i: https? )) ://
        (?: (?<login> [^/?\#]* ) @ )?
        (?<host> \[ [^\]/]+ \] | [^\s:/?\#@]+ ) (?: : (?<port> [0-9]* ) )?
        (?<path> / [^?\#]* )? (?: \? (?<query> [^\#]* ) )? (?: \# (?<fragment> .* ) )? $";
    Regex::new(pattern).ok()
});
/// An escape, or else one character.
static UNIT: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("(?s)%[[:xdigit:]]{2}|.").ok());

/// `None` for what is no HTTP or HTTPS URL.
pub fn normalised(url: &str) -> Option<String> {
    let parts = PARTS.as_ref()?.captures(url.trim_start())?;
    let part = |name| parts.name(name).map(|it| it.as_str()).filter(|it| !it.is_empty());
    let mut url = format!("{}://", part("scheme")?.to_ascii_lowercase());
    if let Some(login) = part("login") {
        url += &format!("{}@", escaped(login, IN_LOGIN)?);
    }
    url += &match part("host")? {
        host if host.is_ascii() => host.to_ascii_lowercase(),
        host => url::Host::parse(host).ok()?.to_string(),
    };
    if let Some(port) = part("port") {
        url += &format!(":{}", port.parse::<u16>().ok()?);
    }
    url += &escaped(&without_dot_segments(part("path").unwrap_or("/")), IN_PATH)?;
    for (mark, name) in [('?', "query"), ('#', "fragment")] {
        if let Some(text) = part(name) {
            url += &format!("{mark}{}", escaped(text, IN_QUERY)?);
        }
    }
    Some(url)
}

fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        kept.push("");
    }
    let path = kept.join("/");
    if path.starts_with('/') { path } else { format!("/{path}") }
}

/// Escapes exactly what needs it. After one stray `%`, every `%` is taken for plain text.
fn escaped(text: &str, allowed: &str) -> Option<String> {
    let units = UNIT.as_ref()?;
    let has_stray = units.find_iter(text).any(|unit| unit.as_str() == "%");
    let respelt = units.replace_all(text, |unit: &Captures| match &unit[0] {
        unit if allowed.contains(unit) => unit.to_owned(),
        unit if has_stray && unit.starts_with('%') => format!("%25{}", unit[1..].to_uppercase()),
        unit => percent_encode(&percent_decode_str(unit).collect::<Vec<_>>(), RESERVED).to_string(),
    });
    Some(respelt.into_owned())
}
