//! What a switch has said of itself by LLDP, in Ironic's words. A TLV that makes no sense is skipped.

use std::net::{Ipv4Addr, Ipv6Addr};

use pyrite_api_spec::Gather;
use serde_json::{Map, Value, json};

use super::Findings;
use crate::resource::is_given;

const MOST_INTERFACES: usize = 64;
const LONGEST_TLV: usize = 511;
const CHASSIS_ID: u64 = 1;
const PORT_ID: u64 = 2;
const SYSTEM_NAME: u64 = 5;
const IEEE_802_1: [u8; 3] = [0x00, 0x80, 0xc2];
const IEEE_802_3: [u8; 3] = [0x00, 0x12, 0x0f];
/// From the second bit up.
const CAPABILITIES: &str =
    "Repeater,Bridge,WLAN,Router,Telephone,DOCSIS cable device,Station only,C-Vlan,S-Vlan,TPMR";
/// From the second highest bit down.
const MODES: &str = "10BASE-T hdx,10BASE-T fdx,10BASE-T4,100BASE-TX hdx,100BASE-TX fdx,\
    100BASE-T2 hdx,100BASE-T2 fdx,PAUSE fdx,Asym PAUSE fdx,Sym PAUSE fdx,Asym and Sym PAUSE fdx,\
    1000BASE-X hdx,1000BASE-X fdx,1000BASE-T hdx,1000BASE-T fdx";
/// IANA's MAU types, by their number.
const MAU_TYPES: &str = "Unknown,AUI,10BASE-5,FOIRL,10BASE-2,10BASE-T duplex mode unknown,10BASE-FP,\
    10BASE-FB,10BASE-FL duplex mode unknown,10BROAD36,10BASE-T half duplex,\
    10BASE-T full duplex,10BASE-FL half duplex,10BASE-FL full duplex,100 BASE-T4,\
    100BASE-TX half duplex,100BASE-TX full duplex,100BASE-FX half duplex,\
    100BASE-FX full duplex,100BASE-T2 half duplex,100BASE-T2 full duplex,\
    1000BASE-X half duplex,1000BASE-X full duplex,1000BASE-LX half duplex,\
    1000BASE-LX full duplex,1000BASE-SX half duplex,1000BASE-SX full duplex,\
    1000BASE-CX half duplex,1000BASE-CX full duplex,1000BASE-T half duplex,\
    1000BASE-T full duplex,10GBASE-X,10GBASE-LX4,10GBASE-R,10GBASE-ER,10GBASE-LR,\
    10GBASE-SR,10GBASE-W,10GBASE-EW,10GBASE-LW,10GBASE-SW,10GBASE-CX4,2BASE-TL,\
    10PASS-TS,100BASE-BX10D,100BASE-BX10U,100BASE-LX10,1000BASE-BX10D,\
    1000BASE-BX10U,1000BASE-LX10,1000BASE-PX10D,1000BASE-PX10U,1000BASE-PX20D,\
    1000BASE-PX20U";

type Parsed = Map<String, Value>;

/// The TLVs that the agent has heard on an interface, each as its type and its bytes in hex.
pub fn heard_on<'a>(interface: &'a Value, plugin_data: &'a Value) -> &'a [Value] {
    let collected = &plugin_data["lldp_raw"][interface["name"].as_str().unwrap_or_default()];
    let heard = if is_given(collected) { collected } else { &interface["lldp"] };
    heard.as_array().map_or(&[], Vec::as_slice)
}

fn decoded(tlv: &Value) -> Option<(u64, Vec<u8>)> {
    Some((tlv[0].as_u64().unwrap_or(0), hex::decode(tlv[1].as_str()?).ok()?))
}

/// The hook `parse-lldp`.
pub fn parse_all(Findings { inventory, plugin_data, .. }: &mut Findings) -> Result<(), String> {
    for interface in inventory["interfaces"].as_array().into_iter().flatten().take(MOST_INTERFACES)
    {
        let name = interface.get("name").ok_or("an interface has no name")?;
        let mut parsed = Parsed::new();
        for tlv in heard_on(interface, plugin_data).iter().filter(|tlv| tlv[1].is_string()) {
            let (kind, bytes) = decoded(tlv).ok_or("an LLDP value is not hexadecimal")?;
            if bytes.len() <= LONGEST_TLV {
                parse(&mut parsed, kind, &bytes);
            }
        }
        if let Some(name) = name.as_str().filter(|_| !parsed.is_empty()) {
            if !plugin_data["parsed_lldp"].is_object() {
                plugin_data["parsed_lldp"] = json!({});
            }
            plugin_data["parsed_lldp"][name] = parsed.into();
        }
    }
    Ok(())
}

/// A port's `local_link_connection`. A chassis counts only if it goes by its MAC.
pub fn connection(tlvs: &[Value]) -> Parsed {
    let item = |(kind, bytes): (u64, Vec<u8>)| match (kind, &bytes[..]) {
        (CHASSIS_ID, [4, address @ ..]) => Some(("switch_id".into(), mac(address)?.into())),
        (PORT_ID, _) => Some(("port_id".into(), identifier(&bytes, 3)?.into())),
        (SYSTEM_NAME, _) => Some(("switch_info".into(), text(&bytes)?.into())),
        _ => None,
    };
    let tlvs: Option<Vec<_>> = tlvs.iter().map(decoded).collect();
    tlvs.into_iter().flatten().filter_map(item).collect()
}

/// The first value of a name stands.
fn set(parsed: &mut Parsed, name: &str, value: impl Into<Value>) {
    parsed.entry(format!("switch_{name}")).or_insert(value.into());
}

fn add(parsed: &mut Parsed, name: &str, value: impl Into<Value>) {
    let list = parsed.entry(format!("switch_{name}")).or_insert(json!([]));
    list.as_array_mut().into_iter().zip([value.into()]).for_each(|(list, it)| list.push(it));
}

fn parse(parsed: &mut Parsed, kind: u64, bytes: &[u8]) -> Option<()> {
    match (kind, bytes) {
        (CHASSIS_ID, _) => set(parsed, "chassis_id", identifier(bytes, 4)?),
        (PORT_ID, _) => set(parsed, "port_id", identifier(bytes, 3)?),
        (4, _) => set(parsed, "port_description", text(bytes)?),
        (SYSTEM_NAME, _) => set(parsed, "system_name", text(bytes)?),
        (6, _) => set(parsed, "system_description", text(bytes)?),
        (7, &[a, b, c, d]) => {
            for (name, bits) in [("capabilities_support", [a, b]), ("capabilities_enabled", [c, d])]
            {
                let has =
                    |(place, _): &(usize, &str)| u16::from_be_bytes(bits) >> (place + 1) & 1 == 1;
                let named = CAPABILITIES.split(',').enumerate().filter(has);
                set(parsed, name, named.map(|(_, it)| it).collect::<Value>());
            }
        }
        (8, [_length, rest @ ..]) => add(parsed, "mgmt_addresses", address(rest)?),
        (127, &[a, b, c, subtype, ref rest @ ..]) => {
            parse_extension(parsed, [a, b, c], subtype, rest)?
        }
        _ => {}
    }
    Some(())
}

fn parse_extension(parsed: &mut Parsed, owner: [u8; 3], subtype: u8, bytes: &[u8]) -> Option<()> {
    let word = |a, b| u16::from_be_bytes([a, b]);
    match (owner, subtype, bytes) {
        (IEEE_802_1, 1, &[a, b, ..]) => set(parsed, "port_untagged_vlan_id", word(a, b)),
        (IEEE_802_1, 2, &[flags, a, b]) => {
            set(parsed, "port_protocol_vlan_enabled", flags & 4 != 0);
            set(parsed, "port_protocol_vlan_support", flags & 2 != 0);
            add(parsed, "port_protocol_vlan_ids", word(a, b));
        }
        (IEEE_802_1, 3, &[a, b, length, ref name @ ..]) => {
            let name = text(name.get(..length.into())?)?;
            add(
                parsed,
                "port_vlans",
                json!({"id": word(a, b), "name": name.trim_end_matches('\0')}),
            );
        }
        (IEEE_802_1, 4, &[length, ref protocol @ ..]) => {
            add(parsed, "protocol_identities", hex::encode(protocol.get(..length.into())?));
        }
        (IEEE_802_1, 6, &[a, b, ..]) => set(parsed, "port_management_vlan_id", word(a, b)),
        (IEEE_802_1, 7, &[flags, a, b, c, d]) | (IEEE_802_3, 3, &[flags, a, b, c, d]) => {
            set(parsed, "port_link_aggregation_enabled", flags & 2 != 0);
            set(parsed, "port_link_aggregation_support", flags & 1 != 0);
            set(parsed, "port_link_aggregation_id", u32::from_be_bytes([a, b, c, d]));
        }
        (IEEE_802_3, 1, &[flags, a, b, c, d]) => {
            set(parsed, "port_mau_type", MAU_TYPES.split(',').nth(word(c, d).into())?);
            set(parsed, "port_autonegotiation_enabled", flags & 2 != 0);
            set(parsed, "port_autonegotiation_support", flags & 1 != 0);
            // Ironic reads the bit of half duplex for both of the first two.
            let has =
                |place: usize| word(a, b) >> (14 - if place == 1 { 0 } else { place }) & 1 == 1;
            let modes = MODES.split(',').enumerate().filter(|(place, _)| has(*place));
            let modes: std::collections::BTreeSet<_> = modes.map(|(_, it)| it).gather();
            set(parsed, "port_physical_capabilities", Value::from_iter(modes));
        }
        (IEEE_802_3, 4, &[a, b, ..]) => set(parsed, "port_mtu", word(a, b)),
        _ => {}
    }
    Some(())
}

/// The subtype after that of a MAC is that of a network address.
fn identifier(bytes: &[u8], of_mac: u8) -> Option<String> {
    match bytes.split_first()? {
        (&subtype, rest) if subtype == of_mac => mac(rest),
        (&subtype, rest) if subtype == of_mac + 1 => address(rest),
        // Ironic does not know the ID of an agent's circuit.
        (6, _) if of_mac == 3 => None,
        (1..=7, rest) => text(rest),
        _ => None,
    }
}

fn address(bytes: &[u8]) -> Option<String> {
    match bytes.split_first()? {
        (1, rest) => Some(Ipv4Addr::from(*rest.first_chunk::<4>()?).to_string()),
        (2, rest) => Some(Ipv6Addr::from(*rest.first_chunk::<16>()?).to_string()),
        (6, rest) => mac(rest),
        _ => None,
    }
}

fn mac(bytes: &[u8]) -> Option<String> {
    Some(bytes.first_chunk::<6>()?.map(|byte| format!("{byte:02x}")).join(":"))
}

fn text(bytes: &[u8]) -> Option<String> {
    String::from_utf8(bytes.to_vec()).ok()
}
