//! Gives each run hardware of its own, because servers outlive runs and MACs must be unique.

use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[expect(clippy::expect_used, reason = "the pattern is fixed, and a test uses it")]
static MAC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b[[:xdigit:]]{2}(:[[:xdigit:]]{2}){5}\b").expect("the pattern is valid")
});

/// Tells a run from the others that use the same cluster and simulator.
#[derive(Clone, Copy)]
pub struct Run([u8; 4]);

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", u32::from_be_bytes(self.0))
    }
}

impl Run {
    pub fn new(random: u64) -> Self {
        let [a, b, c, d, ..] = random.to_le_bytes();
        Self([a, b, c, d])
    }

    /// Replaces every MAC and BMC address in `item`. Equal ones stay equal, and others distinct.
    pub fn claim<T: Serialize + DeserializeOwned>(self, item: &T) -> Result<T, String> {
        let mut value = json!(item);
        self.rewrite(&mut value);
        serde_json::from_value(value).map_err(|error| error.to_string())
    }

    pub fn rewrite(self, value: &mut Value) {
        if let Some(Value::String(address)) = value.pointer_mut("/bmc/address") {
            *address = self.bmc_address(address);
        }
        match value {
            Value::Object(fields) => fields.values_mut().for_each(|field| self.rewrite(field)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.rewrite(item)),
            Value::String(text) => {
                *text = MAC.replace_all(text, |found: &Captures| self.mac(&found[0])).into();
            }
            _ => {}
        }
    }

    /// Keeps the case of the letters, which a scenario may be about.
    fn mac(self, mac: &str) -> String {
        let [a, b, c, d] = self.0;
        let mix = |(own, run)| format!("{:02x}", u8::from_str_radix(own, 16).unwrap_or(0) ^ run);
        let mixed = mac.split(':').zip([0, a, b, c, d, 0]).map(mix).collect::<Vec<_>>().join(":");
        if mac.contains(char::is_uppercase) { mixed.to_uppercase() } else { mixed }
    }

    /// Only the host changes, so an address that is meant to be wrong stays wrong.
    fn bmc_address(self, address: &str) -> String {
        let (scheme, rest) = address.split_at(address.find("://").map_or(0, |at| at + 3));
        let end = match rest.strip_prefix('[') {
            Some(_) => rest.find(']').map(|at| at + 1),
            None => rest.find([':', '/', '?']),
        };
        let (host, rest) = rest.split_at(end.unwrap_or(rest.len()));
        if host.is_empty() {
            return address.into();
        }
        let host = host.replace(['[', ']', ':'], "x");
        format!("{scheme}{host}.run-{self}.test{rest}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macs_and_the_hosts_of_bmcs_change() {
        let run = Run::new(0x0403_0201);
        for (given, expected) in [
            ("redfish://bmc.test/Systems/1", "redfish://bmc.test.run-01020304.test/Systems/1"),
            ("192.0.2.1:623", "192.0.2.1.run-01020304.test:623"),
            ("ipmi://[2001:db8::1]:623", "ipmi://x2001xdb8xx1x.run-01020304.test:623"),
            ("", ""),
        ] {
            let host = |address, mac| json!({"bmc": {"address": address}, "nics": [mac, "02:00:00"], "address": "here"});
            let claimed = run.claim(&host(given, "a 02:00:00:00:0A:07")).unwrap();
            assert_eq!(claimed, host(expected, "a 02:01:02:03:0E:07"));
        }
    }
}
