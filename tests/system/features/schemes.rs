//! Every kind of BMC address, through a whole life.

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

fn ipmi(address: &str, port: &str, level: &str) -> Value {
    let info = json!({"ipmi_address": address, "ipmi_port": port, "ipmi_priv_level": level});
    json!({"driver": "ipmi", "boot_interface": "ipxe", "raid_interface": "no-raid", "driver_info": info})
}

fn redfish(driver: &str, boot: &str, address: &str) -> Value {
    json!({
        "driver": driver,
        "boot_interface": boot,
        "firmware_interface": "redfish",
        "raid_interface": if driver == "idrac" { "idrac-redfish" } else { "redfish" },
        "driver_info": {"redfish_address": address, "redfish_system_id": "/s/1"},
    })
}

#[tokio::test]
async fn each_scheme_gives_its_driver_and_deploys() {
    const MEDIA: &str = "redfish-virtual-media";
    let schemes = [
        ("192.0.2.1", ipmi("192.0.2.1", "623", "ADMINISTRATOR")),
        ("a.test:6230", ipmi("a.test", "6230", "ADMINISTRATOR")),
        (
            "ipmi://[2001:db8::1]:6230?privilegelevel=OPERATOR",
            ipmi("2001:db8::1", "6230", "OPERATOR"),
        ),
        ("libvirt://b.test:6233/", ipmi("b.test", "6233", "ADMINISTRATOR")),
        (
            "REDFISH://[2001:db8::2]:8080/s/1",
            redfish("redfish", "ipxe", "https://[2001:db8::2]:8080"),
        ),
        ("ilo5-redfish+http://c.test/s/1", redfish("redfish", "ipxe", "http://c.test")),
        ("redfish-virtualmedia+https://d.test/s/1", redfish("redfish", MEDIA, "https://d.test")),
        ("ilo5-virtualmedia://e.test/s/1", redfish("redfish", MEDIA, "https://e.test")),
        ("redfish-uefihttp://f.test/s/1", redfish("redfish", "redfish-https", "https://f.test")),
        ("idrac-redfish://g.test/s/1", redfish("idrac", "ipxe", "https://g.test")),
        (
            "idrac-virtualmedia://h.test/s/1",
            redfish("idrac", "idrac-redfish-virtual-media", "https://h.test"),
        ),
    ];
    let lab = Lab::start().await;
    // Metal3 takes a libvirt host for a virtual machine, and asks for this disk.
    let machine = json!({"bmc": {"address": "ipmi://b.test:6233"}, "disks": [{"name": "/dev/vda", "size_gb": 20}]});
    lab.simulator.send(reqwest::Method::POST, "servers", machine).await;
    let live = async |(index, (address, node)): (usize, (&str, Value))| {
        let mut changes = with_image();
        changes["spec"]["bmc"]["address"] = address.into();
        let host = lab.host(&format!("worker-{index}"), changes).await;
        host.wait_until_on_and("provisioned").await;
        assert_contains(&lab.simulator.node(&host).await.unwrap(), node);
        host.reboot().await;
        host.delete().await;
        host.assert_never_failed().await;
        let used = json!({"power": "off", "counters": {"deploys": 1, "wipes": 2}});
        assert_contains(&lab.simulator.server(&host).await, used);
    };
    join_all(schemes.into_iter().enumerate().map(live)).await;
}
