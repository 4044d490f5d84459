//! The network that the agent sets up from a node's `network_data`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

fn entries<'a>(data: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    data[key].as_array().into_iter().flatten()
}

fn text<'a>(entry: &'a Value, key: &str) -> &'a str {
    entry[key].as_str().unwrap_or_default()
}

/// Adds the bonds and VLANs, and sets the static addresses. Links to no NIC come to nothing.
pub fn apply(data: &Value, interfaces: &mut Vec<Value>) {
    let layer = |link: &&Value| ["bond", "vlan"].iter().position(|&kind| link["type"] == kind);
    let mut links: Vec<_> = entries(data, "links").collect();
    links.sort_by_key(layer);
    let (nics, mut by_id) = (interfaces.len(), BTreeMap::<&str, usize>::new());
    for link in links {
        let mac = |key| text(link, key).to_ascii_lowercase().replace('-', ":");
        let linked = |id: &Value| interfaces.get(*by_id.get(id.as_str()?)?);
        let added = match text(link, "type") {
            "bond" => entries(link, "bond_links").find_map(linked).map(|member| {
                carrying(member, text(link, "id").to_owned(), mac("ethernet_mac_address"))
            }),
            "vlan" => linked(&link["vlan_link"]).map(|trunk| {
                let name = format!("{:.64}.{}", text(trunk, "name"), link["vlan_id"]);
                carrying(trunk, name, mac("vlan_mac_address"))
            }),
            _ => {
                let wanted = mac("ethernet_mac_address");
                let nic = interfaces.iter().take(nics).position(|nic| nic["mac_address"] == wanted);
                by_id.extend(nic.map(|nic| (text(link, "id"), nic)));
                None
            }
        };
        by_id.extend(added.as_ref().map(|_| (text(link, "id"), interfaces.len())));
        interfaces.extend(added);
    }
    // Backwards, so that an interface shows the first of its addresses.
    for network in entries(data, "networks").collect::<Vec<_>>().into_iter().rev() {
        let interface = by_id.get(text(network, "link")).and_then(|&at| interfaces.get_mut(at));
        let address = network["ip_address"].as_str().and_then(|cidr| cidr.split('/').next());
        if let (Some(interface), family @ ("ipv4" | "ipv6"), Some(address)) =
            (interface, text(network, "type"), address)
        {
            interface[format!("{family}_address")] = address.into();
        }
    }
}

fn carrying(below: &Value, name: String, mac_address: String) -> Value {
    json!({
        "name": name,
        "mac_address": mac_address,
        "has_carrier": below["has_carrier"],
        "speed_mbps": below["speed_mbps"],
        "ipv4_address": null,
        "ipv6_address": null,
    })
}
