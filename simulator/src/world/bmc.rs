//! BMC addresses, which are how a node finds its server.

use pyrite_api_spec::fields::NodeField as F;
use url::Url;

use super::Protocol;
use super::drivers::in_use;
use crate::resource::Record;

const IPMI_PORT: u16 = 623;

/// How a node reaches its BMC.
pub struct Access<'a> {
    /// Host, port and system ID, spelled one way.
    pub address: String,
    pub username: Option<&'a str>,
    pub password: Option<&'a str>,
}

/// What a node's `driver_info` says of its BMC, or what it lacks. Fake hardware has none.
pub fn access(node: &Record<F>) -> Result<Option<Access<'_>>, String> {
    let interfaces = [F::PowerInterface, F::ManagementInterface];
    let mut protocols = interfaces.into_iter().map(|field| Protocol::of(in_use(node, field)));
    access_by(node, protocols.find(|&protocol| protocol != Protocol::None).unwrap_or_default())
}

pub fn access_by(node: &Record<F>, protocol: Protocol) -> Result<Option<Access<'_>>, String> {
    let info = |key| node.entry(F::DriverInfo, key);
    let required = |key| {
        let given = info(key).filter(|text| !text.is_empty());
        given.ok_or_else(|| format!("driver_info is missing {key}"))
    };
    let (address, username, password) = match protocol {
        Protocol::None => return Ok(None),
        Protocol::Ipmi => {
            let host = required("ipmi_address")?.trim_matches(['[', ']']).to_lowercase();
            let port = &node[F::DriverInfo]["ipmi_port"];
            let port = match port.as_str() {
                None if port.is_null() => Ok(IPMI_PORT),
                None => port.to_string().parse(),
                Some(text) => text.parse(),
            };
            let port = port.map_err(|_| "ipmi_port in driver_info is not a port number")?;
            let host = if host.contains(':') { format!("[{host}]") } else { host };
            let address = format!("{host}:{port}");
            (normal(&address, "ipmi", None).unwrap_or(address), "ipmi_username", "ipmi_password")
        }
        Protocol::Redfish => {
            let system = info("redfish_system_id").unwrap_or_default();
            let address = normal(required("redfish_address")?, "https", Some(system))
                .ok_or("redfish_address in driver_info is not a URL")?;
            (address, "redfish_username", "redfish_password")
        }
    };
    Ok(Some(Access { address, username: info(username), password: info(password) }))
}

/// An address as a BareMetalHost gives it, in the spelling of [`Access::address`].
pub fn declared(address: &str) -> Option<String> {
    let has_system = address.trim_end_matches('/').contains('/');
    normal(address, if has_system { "https" } else { "ipmi" }, None)
}

/// The system ID is the URL's path unless `system` is given.
fn normal(address: &str, default_scheme: &str, system: Option<&str>) -> Option<String> {
    let (scheme, rest) = address.split_once("://").unwrap_or((default_scheme, address));
    let default_port = match scheme.to_ascii_lowercase().rsplit('+').next()? {
        "ipmi" | "libvirt" => IPMI_PORT,
        "http" => 80,
        _ => 443,
    };
    // A scheme that the parser does not know keeps it from dropping or assuming a port.
    let url = Url::parse(&format!("bmc://{rest}")).ok()?;
    let (host, port) = (url.host_str()?.to_lowercase(), url.port().unwrap_or(default_port));
    Some(match system.unwrap_or(url.path()).trim_matches('/') {
        "" | "redfish/v1" => format!("{host}:{port}"),
        system => format!("{host}:{port}/{system}"),
    })
}

#[cfg(test)]
mod tests {
    use super::declared;

    #[test]
    fn spellings_of_one_bmc_agree() {
        for (written, normal) in [
            ("192.0.2.1", "192.0.2.1:623"),
            ("ipmi://BMC.test:6230", "bmc.test:6230"),
            (
                "redfish://[2001:DB8:0::1]/redfish/v1/Systems/1/",
                "[2001:db8::1]:443/redfish/v1/Systems/1",
            ),
            ("redfish-virtualmedia+http://bmc.test/redfish/v1", "bmc.test:80"),
            ("bmc.test:443/redfish/v1/Systems/1", "bmc.test:443/redfish/v1/Systems/1"),
        ] {
            assert_eq!(declared(written).as_deref(), Some(normal));
        }
        assert_eq!(declared("redfish://"), None);
    }
}
