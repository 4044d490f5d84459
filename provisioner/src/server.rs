//! Which server a BMC address or a node leads to, however it is spelled.

use pyrite_api_spec::wire::Node;
use serde_json::Value;

use crate::{Bmc, marks};

/// Those of HTTP, HTTPS and IPMI. One BMC answers on all three.
const USUAL_PORTS: [u16; 3] = [80, 443, 623];

/// Servers behind one BMC are neighbours in this order, after [`Server::any_behind_its_bmc`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Server {
    host: String,
    port: Option<u16>,
    /// Empty if the BMC is left to choose.
    system: String,
}

impl Server {
    fn new(host: &str, port: Option<u16>, system: &str) -> Self {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        let host =
            host.parse::<std::net::IpAddr>().map_or(host, |ip| ip.to_canonical().to_string());
        let system = Some(system.trim_matches('/')).filter(|it| *it != "redfish/v1");
        let port = port.filter(|port| !USUAL_PORTS.contains(port));
        Self { host, port, system: system.unwrap_or_default().to_ascii_lowercase() }
    }

    pub fn at(bmc: &Bmc) -> Self {
        Self::new(bmc.host(), bmc.port(), bmc.system())
    }

    /// `None` if the node names no BMC.
    pub fn of(node: &Node) -> Option<Self> {
        let text = |key| node.driver_info.get(key).and_then(Value::as_str);
        if let Some(address) = text("redfish_address") {
            let bmc: Bmc = format!("redfish://{}", address.rsplit("://").next()?).parse().ok()?;
            return Some(Self::new(
                bmc.host(),
                bmc.port(),
                text("redfish_system_id").unwrap_or(""),
            ));
        }
        let port = node.driver_info.get("ipmi_port").map(Value::to_string);
        let port = port.and_then(|port| port.trim_matches('"').parse().ok());
        Some(Self::new(text("ipmi_address")?, port, ""))
    }

    pub fn any_behind_its_bmc(&self) -> Self {
        Self { system: String::new(), ..self.clone() }
    }

    /// A digest of the BMC, followed by one of the system if that is named. It is stored, so it may
    /// never change.
    pub fn digest(&self) -> String {
        let bmc = marks::digest(&format!("{} {}", self.host, self.port.unwrap_or(0)));
        if self.system.is_empty() { bmc } else { bmc + &marks::digest(&self.system) }
    }

    /// Like [`Self::may_be`], for a server of which only the digest is known.
    pub fn may_have(&self, digest: &str) -> bool {
        let own = self.digest();
        own.starts_with(digest) || digest.starts_with(&own)
    }

    /// An address that names no system can mean any of its BMC's.
    pub fn may_be(&self, other: &Self) -> bool {
        (&self.host, self.port) == (&other.host, other.port)
            && (self.system == other.system || self.system.is_empty() || other.system.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_server_has_many_spellings() {
        let at = |address: &str| Server::at(&address.parse().unwrap());
        let server = at("redfish://bmc.test/redfish/v1/Systems/1");
        for (address, is_same) in [
            ("redfish-virtualmedia+http://BMC.test.:80/redfish/v1/Systems/1/", true),
            ("idrac-redfish://bmc.test:443", true),
            ("ipmi://bmc.test", true),
            ("ipmi://bmc.test:6230", false),
            ("redfish://bmc.test/redfish/v1/Systems/2", false),
            ("redfish://other.test/redfish/v1/Systems/1", false),
        ] {
            assert_eq!(server.may_be(&at(address)), is_same, "{address}");
            assert_eq!(server.may_have(&at(address).digest()), is_same, "{address}");
        }
        assert_eq!(at("ipmi://[2001:db8:0::1]"), at("redfish://[2001:DB8::1]"));
    }

    #[test]
    fn a_node_leads_to_the_server_that_it_was_made_for() {
        for address in
            ["ipmi://[2001:db8::1]:6230", "redfish+http://bmc.test:8000/redfish/v1/Systems/a"]
        {
            let (bmc, mut node) = (address.parse::<Bmc>().unwrap(), Node::default());
            node.driver_info
                .extend(bmc.location(true).into_iter().map(|(key, it)| (key.into(), it)));
            assert_eq!(Server::of(&node), Some(Server::at(&bmc)), "{address}");
        }
    }
}
