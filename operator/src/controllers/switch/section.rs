//! One switch's part of the file that Ironic's networking service reads.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::Value;

use crate::SwitchSecrets;
use crate::controllers::View;
use crate::crd::{BareMetalSwitch, SecretReference, SwitchReason};
use crate::object::stored::Stored;
use crate::object::{meta, secret};
use crate::seam::{Key, Kind};

/// All switches share one Secret, which holds 1 MiB.
const LONGEST_VALUE: usize = 1024;
const LONGEST_KEY: usize = 32 << 10;

pub struct Section {
    pub text: String,
    /// The name and content of the SSH key that the text refers to.
    pub key_file: Option<(String, Vec<u8>)>,
}

/// Why a switch is left out. The message never quotes a value.
pub struct Flaw {
    pub reason: SwitchReason,
    pub message: String,
}

impl Flaw {
    pub fn in_credentials(message: impl Into<String>) -> Self {
        Self { reason: SwitchReason::CredentialError, message: message.into() }
    }

    pub fn in_configuration(message: impl Into<String>) -> Self {
        Self { reason: SwitchReason::ConfigurationError, message: message.into() }
    }
}

/// The Secret with the switch's login.
pub fn credentials_of(
    switch: &Stored<BareMetalSwitch>,
    outputs: &SwitchSecrets,
) -> Result<Key, Flaw> {
    let SecretReference { name, namespace } = switch.spec().credentials.clone().unwrap_or_default();
    let key = Key::new(switch.key().namespace, name);
    let why = if !meta::is_object_name(&key.name) {
        "spec.credentials.name must name a Secret"
    } else if !namespace.is_empty() && namespace != key.namespace {
        "spec.credentials must be in the switch's namespace"
    } else if key.name == outputs.configs || key.name == outputs.credentials {
        "spec.credentials names a Secret that the operator writes"
    } else {
        return Ok(key);
    };
    Err(Flaw::in_credentials(why))
}

pub fn render(
    view: &View,
    switch: &Stored<BareMetalSwitch>,
    secret: &Value,
    outputs: &SwitchSecrets,
) -> Result<Section, Flaw> {
    let spec = switch
        .whole_spec()
        .ok_or_else(|| Flaw::in_configuration("spec is missing or unreadable"))?;
    let of_spec = |field: &str, text: &str| {
        let written = if text.trim().is_empty() { Err("is empty") } else { ini_value(text) };
        written.map(Some).map_err(|why| Flaw::in_configuration(format!("spec.{field} {why}")))
    };
    let bad_login =
        |why: &str| Flaw::in_credentials(format!("The Secret of spec.credentials {why}"));
    let of_secret = |key: &str| {
        let text = |bytes: Vec<u8>| ini_value(str::from_utf8(&bytes).map_err(|_| "is not text")?);
        let written = secret::bytes(secret, key).map(text).transpose();
        written.map_err(|why| bad_login(&format!("has a {key} that {why}")))
    };

    let username = of_secret("username")?.ok_or_else(|| bad_login("has no username"))?;
    let key_file = secret::bytes(secret, "ssh-privatekey")
        .map(|key| (key_file_name(view, switch, &spec.mac_address), key));
    let proof = match &key_file {
        Some((_, key)) if key.len() > LONGEST_KEY => {
            return Err(bad_login("has an ssh-privatekey that is too long"));
        }
        Some((name, _)) => {
            ("key_file", format!("{}/{name}", outputs.credentials_path.trim_end_matches('/')))
        }
        None => {
            let neither = || bad_login("has neither password nor ssh-privatekey");
            ("password", of_secret("password")?.ok_or_else(neither)?)
        }
    };
    let lines = [
        ("address", of_spec("address", &spec.address)?),
        ("mac_address", of_spec("macAddress", &spec.mac_address)?),
        ("port", spec.port.map(|port| port.to_string())),
        ("driver_type", Some(spec.driver.unwrap_or_default().to_string())),
        ("device_type", of_spec("deviceType", &spec.device_type)?),
        ("insecure", spec.disable_certificate_verification.then(|| "true".into())),
        ("username", Some(username)),
        (proof.0, Some(proof.1)),
        ("enable_secret", of_secret("admin-password")?.filter(|it| !it.is_empty())),
    ];
    // The name of an object has no character that means anything here.
    let mut text = format!("[switch:{}]\n", switch.key().name);
    for (key, value) in lines.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        _ = writeln!(text, "{key}={value}");
    }
    Ok(Section { text: text + "\n", key_file })
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chassis<'a> {
    mac_address: &'a str,
}

/// After the MAC, and after the UID too if that would overwrite the key of another switch.
fn key_file_name(view: &View, switch: &Stored<BareMetalSwitch>, mac: &str) -> String {
    let key = switch.key();
    let switches = view.cache.list(Kind::SWITCH, Some(&key.namespace));
    let mut earlier = switches.take_while(|(other, _)| **other < key);
    let stem = mac.replace(':', "-");
    if earlier.any(|(_, other)| {
        Stored::<BareMetalSwitch>::of(other).spec_as::<Chassis>().mac_address == mac
    }) {
        format!("{stem}.{}.key", meta::uid(switch))
    } else {
        format!("{stem}.key")
    }
}

/// What oslo.config reads back as `text`, without the white space around it. It has no escapes.
fn ini_value(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    if text.contains(char::is_control) {
        Err("has a line break or another control character")
    } else if text.replace("%%", "").contains('%') {
        // Ironic copies the values with Python's configparser, and then loads no switch at all.
        Err("has a percent sign, which Ironic cannot read")
    } else if text.len() > LONGEST_VALUE {
        Err("is too long")
    } else if ['"', '\''].iter().any(|quote| text.starts_with(*quote) && text.ends_with(*quote)) {
        Ok(format!("\"{text}\""))
    } else {
        Ok(text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_one_value() {
        for (text, written) in [
            ("plain\n", Some("plain")),
            ("[x]=#;:$y", Some("[x]=#;:$y")),
            ("'quoted'", Some("\"'quoted'\"")),
            ("\"", Some("\"\"\"")),
            ("a\n[switch:other]", None),
            ("a\rkey_file=/x", None),
            ("100%", None),
            (&"x".repeat(LONGEST_VALUE + 1), None),
        ] {
            assert_eq!(ini_value(text).ok().as_deref(), written, "{text:?}");
        }
    }
}
