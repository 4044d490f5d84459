//! The login for the registry of an `oci://` image.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::SecretString;
use serde_json::Value;

use crate::host::draft::Draft;
use crate::host::incident::{BadInput, Checked, Input, checked};
use crate::host::inputs::secrets::{self, Hold, text};

const FIELD: &str = "spec.image.ociAuthSecretName";
const TYPES: [&str; 2] = ["kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg"];

pub fn get(draft: &mut Draft) -> Checked<Option<SecretString>> {
    let image = draft.desired.image().filter(|image| !image.oci_auth_secret_name.is_empty());
    let Some(image) = image.filter(|image| image.url.starts_with("oci://")) else {
        return Ok(Ok(None));
    };
    let name = &image.oci_auth_secret_name;
    let secret = checked!(secrets::get(draft, FIELD, name, Hold::Watch)?);
    let config =
        checked!(text(secret, FIELD, &[".dockerconfigjson", ".dockercfg"])).unwrap_or_default();
    let (reason, why) = match login(&config, &image.url) {
        _ if !TYPES.iter().any(|known| secret["type"] == *known) => {
            ("ImageAuthFormatUnsupported", format!("is not of type {}", TYPES.join(" or ")))
        }
        Ok(login) => return Ok(Ok(Some(login.into()))),
        Err(why) => ("ImageAuthParseError", why),
    };
    let bad = BadInput::new(format!("{FIELD}: the Secret {name} {why}"));
    Ok(Err(bad.about(Input::PullSecret(reason))))
}

/// The host and port in a URL or in a key of the configuration, which may lack a scheme.
fn registry(text: &str) -> String {
    let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
    let authority = rest.split('/').next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default().to_ascii_lowercase()
}

/// `user:password`. An error never quotes the configuration.
fn login(config: &str, url: &str) -> Result<String, String> {
    let config: Value = serde_json::from_str(config).map_err(|_| "does not hold JSON")?;
    let entries = config["auths"].as_object().or(config.as_object()).into_iter().flatten();
    let wanted = registry(url);
    // Docker's own registry is pulled from under one name, and logged in to under another.
    let alias = format!("index.{}", wanted.strip_prefix("registry-1.").unwrap_or(&wanted));
    let is_for = |name: &str| entries.clone().find(|(key, _)| registry(key) == name);
    let exact = entries.clone().find(|(key, _)| **key == wanted);
    let found = exact
        .or_else(|| is_for(&wanted))
        .or_else(|| is_for(&alias).filter(|(key, _)| key.ends_with("/v1/")));
    let (_, entry) = found.ok_or_else(|| format!("has no login for {wanted}"))?;
    let part = |key| entry[key].as_str().filter(|part| !part.is_empty());
    if let (Some(user), Some(password)) = (part("username"), part("password")) {
        return Ok(format!("{user}:{password}"));
    }
    let decoded = part("auth").and_then(|auth| String::from_utf8(STANDARD.decode(auth).ok()?).ok());
    decoded
        .filter(|login| login.contains(':'))
        .ok_or_else(|| format!("has no usable login for {wanted}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_login_is_that_of_the_images_registry_alone() {
        for (config, expected) in [
            (r#"{"auths": {"images.test:5000": {"auth": "dTpw"}}}"#, Some("u:p")),
            (
                r#"{"https://images.test:5000/v2/": {"username": "u", "password": "p"}}"#,
                Some("u:p"),
            ),
            (r#"{"auths": {"https://index.images.test:5000/v1/": {"auth": "dTpw"}}}"#, Some("u:p")),
            (r#"{"auths": {"images.test": {"auth": "dTpw"}}}"#, None),
            (r#"{"auths": {"images.test:5000": {"auth": "hunter2"}}}"#, None),
            ("hunter2", None),
        ] {
            let found = login(config, "oci://images.test:5000/os@sha256:00");
            assert_eq!(found.as_deref().ok(), expected, "{config}");
            assert!(!found.is_err_and(|why| why.contains("hunter2")));
        }
    }
}
