//! Keeps secrets out of the journal, which hides more than Ironic does: it ends up in test reports.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use pyrite_api_spec::Gather;
use serde_json::Value;

pub const MASK: &str = "******";

/// Words that give a secret away, in any case and anywhere in a text.
pub struct Telltales(Option<AhoCorasick>);

impl Telltales {
    pub fn new(words: &[&str]) -> Self {
        Self(AhoCorasick::builder().ascii_case_insensitive(true).prefilter(false).build(words).ok())
    }

    /// If the search could not be built, every text counts as secret.
    pub fn are_in(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|any| any.is_match(text))
    }
}

fn is_sensitive(key: &str) -> bool {
    const WORDS: &[&str] = &[
        "passw",
        "passphrase",
        "pwd",
        "secret",
        "token",
        "_key",
        "-key",
        "apikey",
        "authorization",
        "httpheaders",
        "community",
        "credential",
        "configdrive",
        "image_url",
        "user_data",
    ];
    static TELLTALES: LazyLock<Telltales> = LazyLock::new(|| Telltales::new(WORDS));
    key != "sort_key" && TELLTALES.are_in(key)
}

/// A request body as the journal may keep it.
pub fn redact(body: &Value) -> Value {
    match body {
        Value::Object(object) => {
            // A JSON Patch operation names its key in `path`, and a BIOS setting in `name`.
            let names_secret =
                |key| object.get(key).and_then(Value::as_str).is_some_and(is_sensitive);
            let (secret_path, secret_name) = (names_secret("path"), names_secret("name"));
            // An inspection rule may be secret as a whole, or name its key in a list of `args`.
            let secret_rule = body["sensitive"] == true;
            let mut args = body["args"].as_array().into_iter().flatten();
            let secret_args = args.any(|arg| arg.as_str().is_some_and(is_sensitive));
            let redacted = object.iter().map(|(key, value)| {
                let hidden = is_sensitive(key)
                    || (secret_path && key != "op" && key != "path")
                    || (secret_name && key == "value")
                    || (secret_rule && (key == "actions" || key == "conditions"))
                    || (secret_args && key == "args");
                (key.clone(), if hidden { MASK.into() } else { redact(value) })
            });
            Value::Object(redacted.gather())
        }
        Value::Array(items) => items.iter().map(redact).collect(),
        Value::String(text) => redact_url(text).into(),
        other => other.clone(),
    }
}

/// Masks the login of each URL in `text`, and each query that looks signed.
pub fn redact_url(text: &str) -> String {
    if !text.contains(['@', '?']) {
        return text.to_owned();
    }
    text.split(' ').map(redact_word).collect::<Vec<_>>().join(" ")
}

fn redact_word(word: &str) -> String {
    let (scheme, rest) = word.split_at(word.find("://").map_or(0, |at| at + "://".len()));
    let (place, query) =
        rest.split_once('?').map_or((rest, None), |(place, query)| (place, Some(query)));
    let place = match login_end(place) {
        // A BMC address needs no scheme, but `name@host` alone holds no secret.
        Some(end) if !scheme.is_empty() || place[..end].contains(':') => {
            format!("{MASK}{}", &place[end..])
        }
        _ => place.to_owned(),
    };
    match query {
        Some(query) => format!("{scheme}{place}?{}", redact_query(query)),
        None => format!("{scheme}{place}"),
    }
}

/// Where the `@` after a login stands, in a URL that has lost its scheme and query.
fn login_end(place: &str) -> Option<usize> {
    let authority = place.split('/').next().unwrap_or(place);
    // What is no port is the start of a password with a slash in it.
    let is_port = |port: &str| port.ends_with(']') || port.parse::<u16>().is_ok();
    let cut_short = authority.rsplit_once(':').is_some_and(|(_, port)| !is_port(port));
    authority.rfind('@').or_else(|| place.rfind('@').filter(|_| cut_short))
}

pub fn redact_query(query: &str) -> &str {
    let names = query.split('&').map(|pair| pair.split('=').next().unwrap_or(pair));
    let mut names = names.map(str::to_ascii_lowercase);
    if names.any(|name| is_sensitive(&name) || name.contains("sig")) { MASK } else { query }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_secrets_are_masked() {
        let body = json!({
            "IPMI_Password": "p",
            "sort_key": "a  b://c:d/e",
            "login": "see http://u:p@host/a",
            "signed": "http://host/a?Sig=1",
        });
        let kept = json!({
            "IPMI_Password": MASK,
            "sort_key": "a  b://c:d/e",
            "login": "see http://******@host/a",
            "signed": "http://host/a?******",
        });
        assert_eq!(redact(&body), kept);
    }
}
