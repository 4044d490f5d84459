//! BMC addresses, and the driver and interfaces that each one means.

use std::net::Ipv6Addr;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Driver {
    Ipmi,
    Redfish,
    Idrac,
}

const PXE: &str = "ipxe";
const HTTP_BOOT: &str = "redfish-https";

/// Scheme, driver and boot interface.
const SCHEMES: [(&str, Driver, &str); 9] = [
    ("ipmi", Driver::Ipmi, PXE),
    ("libvirt", Driver::Ipmi, PXE),
    ("redfish", Driver::Redfish, PXE),
    ("ilo5-redfish", Driver::Redfish, PXE),
    ("redfish-virtualmedia", Driver::Redfish, "redfish-virtual-media"),
    ("ilo5-virtualmedia", Driver::Redfish, "redfish-virtual-media"),
    ("redfish-uefihttp", Driver::Redfish, HTTP_BOOT),
    ("idrac-redfish", Driver::Idrac, PXE),
    ("idrac-virtualmedia", Driver::Idrac, "idrac-redfish-virtual-media"),
];

#[derive(Clone, Debug)]
pub struct Credentials {
    pub username: String,
    pub password: SecretString,
}

/// A parsed BMC address such as `redfish-virtualmedia+http://[2001:db8::1]/redfish/v1/Systems/1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bmc {
    scheme: &'static str,
    driver: Driver,
    boot_interface: &'static str,
    protocol: &'static str,
    /// With its brackets, if it is an IPv6 address.
    host: String,
    port: Option<u16>,
    path: String,
    query: String,
}

/// The messages never quote the address, which may hold a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidBmcAddress {
    #[error("its scheme is not one of {}; all but the first two also take +http or +https",
        SCHEMES.map(|(scheme, ..)| scheme).join(", "))]
    Scheme,
    #[error("its host is not a DNS name, an IPv4 address or an IPv6 address in brackets")]
    Host,
    #[error("its port is not a number from 1 to 65535")]
    Port,
    #[error("it holds a user name or password, which belong in the credentials")]
    Login,
}

impl FromStr for Bmc {
    type Err = InvalidBmcAddress;

    fn from_str(address: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = split_scheme(address.trim());
        let (name, transport) =
            scheme.split_once('+').map_or((scheme, None), |(a, b)| (a, Some(b)));
        let row = SCHEMES.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let (scheme, driver, boot_interface) = row.ok_or(InvalidBmcAddress::Scheme)?;
        let protocol = match transport {
            None => "https",
            Some(given) => ["https", "http"]
                .into_iter()
                .find(|known| driver != Driver::Ipmi && known.eq_ignore_ascii_case(given))
                .ok_or(InvalidBmcAddress::Scheme)?,
        };

        let rest = rest.split_once('#').map_or(rest, |(before, _)| before);
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = split_authority(authority)?;
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
        let (host, query) = (host.to_owned(), query.to_owned());
        Ok(Self { scheme, driver, boot_interface, protocol, host, port, path, query })
    }
}

/// A bare `host[:port]` means IPMI, and `ipmi:host` is short for `ipmi://host`.
fn split_scheme(address: &str) -> (&str, &str) {
    let is_scheme = |word: &str| SCHEMES.iter().any(|(known, ..)| known.eq_ignore_ascii_case(word));
    address
        .split_once("://")
        .or_else(|| address.split_once(':').filter(|(word, _)| is_scheme(word)))
        .unwrap_or(("ipmi", address))
}

fn split_authority(authority: &str) -> Result<(&str, Option<u16>), InvalidBmcAddress> {
    if authority.contains('@') {
        return Err(InvalidBmcAddress::Login);
    }
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    };
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && !label.ends_with('-')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let valid = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(ipv6) => ipv6.parse::<Ipv6Addr>().is_ok(),
        None => host.strip_suffix('.').unwrap_or(host).split('.').all(is_label),
    };
    if !valid {
        return Err(InvalidBmcAddress::Host);
    }
    let number = |port: &str| port.parse().ok().filter(|port| *port != 0);
    Ok((host, port.map(|port| number(port).ok_or(InvalidBmcAddress::Port)).transpose()?))
}

impl Bmc {
    /// Whether it boots over the provisioning network. The others boot an ISO.
    pub fn boots_from_network(&self) -> bool {
        Self::is_network_boot(self.boot_interface)
    }

    /// The same question, for a node's `boot_interface`.
    pub fn is_network_boot(boot_interface: &str) -> bool {
        !boot_interface.contains("virtual-media") && boot_interface != HTTP_BOOT
    }

    /// Secure boot and out-of-band inspection need Redfish.
    pub fn speaks_redfish(&self) -> bool {
        self.driver != Driver::Ipmi
    }

    pub fn is_libvirt(&self) -> bool {
        self.scheme == "libvirt"
    }

    /// Its name or address, without brackets.
    pub fn host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    pub(crate) fn port(&self) -> Option<u16> {
        self.port
    }

    /// The path of its Redfish system. IPMI knows of none.
    pub(crate) fn system(&self) -> &str {
        if self.speaks_redfish() { &self.path } else { "" }
    }

    /// The interface that builds hardware RAID, or says that there is none.
    pub(crate) fn raid_interface(&self) -> &'static str {
        let row = self.interfaces().iter().find(|(field, _)| *field == "raid_interface");
        row.map_or("no-raid", |(_, interface)| interface)
    }

    pub fn driver(&self) -> &'static str {
        match self.driver {
            Driver::Ipmi => "ipmi",
            Driver::Redfish => "redfish",
            Driver::Idrac => "idrac",
        }
    }

    pub(crate) fn boot_interface(&self) -> &'static str {
        self.boot_interface
    }

    /// The other interfaces that are not left to Ironic's defaults.
    pub(crate) fn interfaces(&self) -> &'static [(&'static str, &'static str)] {
        match self.driver {
            Driver::Ipmi => &[("raid_interface", "no-raid")],
            Driver::Redfish => &[("firmware_interface", "redfish"), ("raid_interface", "redfish")],
            Driver::Idrac => &[
                ("bios_interface", "idrac-redfish"),
                ("firmware_interface", "redfish"),
                ("management_interface", "idrac-redfish"),
                ("power_interface", "idrac-redfish"),
                ("raid_interface", "idrac-redfish"),
                ("vendor_interface", "idrac-redfish"),
            ],
        }
    }

    /// The `driver_info` keys that say where the BMC is. Null means that the key must be absent.
    pub(crate) fn location(&self, verify_certificate: bool) -> Vec<(&'static str, Value)> {
        let verify = json!((!verify_certificate).then_some(false));
        if self.driver == Driver::Ipmi {
            let level = form_urlencoded::parse(self.query.as_bytes())
                .find(|(key, _)| key == "privilegelevel")
                .map_or("ADMINISTRATOR".into(), |(_, level)| level);
            return vec![
                ("ipmi_address", json!(self.host())),
                ("ipmi_port", self.port.unwrap_or(623).to_string().into()),
                ("ipmi_priv_level", json!(level)),
                ("ipmi_verify_ca", verify),
            ];
        }
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        let names_a_system = !matches!(self.path.trim_matches('/'), "" | "redfish/v1");
        let system = (names_a_system || self.boot_interface == HTTP_BOOT).then_some(&self.path);
        vec![
            ("redfish_address", format!("{}://{}{port}", self.protocol, self.host).into()),
            ("redfish_system_id", json!(system)),
            ("redfish_verify_ca", verify),
        ]
    }

    pub(crate) fn login(&self, credentials: &Credentials) -> [(&'static str, Value); 2] {
        let (username, password) = match self.driver {
            Driver::Ipmi => ("ipmi_username", "ipmi_password"),
            Driver::Redfish | Driver::Idrac => ("redfish_username", "redfish_password"),
        };
        [
            (username, json!(credentials.username)),
            (password, json!(credentials.password.expose_secret())),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn location(address: &str) -> Vec<Value> {
        let keys = address.parse::<Bmc>().unwrap().location(true);
        keys.into_iter().map(|(_, value)| value).filter(|value| !value.is_null()).collect()
    }

    #[test]
    fn addresses_become_driver_info() {
        for (address, expected) in [
            (
                "redfish://[2001:db8::1]:8080/redfish/v1/Systems/1",
                json!(["https://[2001:db8::1]:8080", "/redfish/v1/Systems/1"]),
            ),
            ("Redfish+HTTP://bmc.test/redfish/v1/", json!(["http://bmc.test"])),
            ("ipmi://[2001:db8::1]:6230", json!(["2001:db8::1", "6230", "ADMINISTRATOR"])),
            ("ipmi://bmc.test?privilegelevel=OPERATOR", json!(["bmc.test", "623", "OPERATOR"])),
            ("192.0.2.1", json!(["192.0.2.1", "623", "ADMINISTRATOR"])),
            ("bmc.example:6230", json!(["bmc.example", "6230", "ADMINISTRATOR"])),
            ("ipmi:192.0.2.1", json!(["192.0.2.1", "623", "ADMINISTRATOR"])),
            ("[2001:db8::1]", json!(["2001:db8::1", "623", "ADMINISTRATOR"])),
        ] {
            assert_eq!(json!(location(address)), expected, "{address}");
        }
    }

    #[test]
    fn a_bad_address_names_its_bad_part() {
        use InvalidBmcAddress::*;
        for (address, expected) in [
            ("<redfish://192.0.2.1/x>", Scheme),
            ("carrier-pigeon://bmc.test", Scheme),
            ("ipmi+http://bmc.test", Scheme),
            ("ipmi://-bad.example", Host),
            ("redfish:///redfish/v1", Host),
            ("redfish://2001:db8::1/x", Host),
            ("", Host),
            ("ipmi://bmc.test:70000", Port),
            ("redfish://admin:hunter2@bmc.test", Login),
        ] {
            assert_eq!(address.parse::<Bmc>(), Err(expected), "{address}");
        }
    }

    #[test]
    fn only_ipxe_needs_the_provisioning_network() {
        for (scheme, _, boot) in SCHEMES {
            let bmc: Bmc = format!("{scheme}://bmc.test").parse().unwrap();
            assert_eq!(bmc.boots_from_network(), boot == PXE, "{scheme}");
        }
    }
}
