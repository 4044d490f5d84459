//! Whether a node has what each of its interfaces needs.

use pyrite_api_spec::fields::NodeField as F;
use serde_json::Value;

use crate::resource::{Id, check_shape, is_given, parse_uuid};
use crate::world::node::Node;
use crate::world::{Protocol, World, bmc, drivers};

/// `Err` holds the reason that `validate` reports.
type Verdict = Result<(), String>;

const IMAGE_SCHEMES: &[&str] = &["http", "https", "file", "glance", "oci", "nfs", "cifs", "smb"];

impl World {
    pub fn validate(&self, id: Id, interface: F) -> Verdict {
        let node = &self.nodes[id];
        if !node.supports(interface) {
            let (driver, kind) = (node.interface(F::Driver), drivers::kind_of(interface));
            return Err(format!("Driver {driver} does not support {kind} on this node"));
        }
        match (interface, node.interface(interface)) {
            (F::RaidInterface, _) => node.check_raid_config(&node.record[F::TargetRaidConfig]),
            (_, "fake") => Ok(()),
            (F::BootInterface, _) => self.check_boot(id),
            (F::DeployInterface, _) => self.check_deploy(id),
            (F::RescueInterface, _) => {
                self.check_boot(id).and_then(|()| self.check_rescue_agent(id))
            }
            (_, name) => node.check_bmc_keys(Protocol::of(name)),
        }
    }

    /// What the route `validate` says, which asks more of deployment.
    pub fn verdict(&self, id: Id, interface: F) -> Verdict {
        self.validate(id, interface)?;
        if interface == F::DeployInterface {
            self.check_instance_traits(id)?;
            self.deploy_steps(id, &Value::Null, false)?;
        }
        Ok(())
    }

    fn check_boot(&self, id: Id) -> Verdict {
        let node = &self.nodes[id];
        let protocol = Protocol::of(node.interface(F::BootInterface));
        if protocol == Protocol::None {
            if self.ports_of(id).is_empty() {
                return Err(format!("Node {} does not have any port to boot from", node.uuid));
            }
            node.check_capabilities()?;
            node.check_one_image()?;
        }
        let is_live = node.interface(F::DeployInterface) == "ramdisk";
        let cleans = node.record[F::AutomatedClean].as_bool();
        if !is_live || cleans.unwrap_or(self.settings.automated_clean) {
            self.check_agent_image(id)?;
            node.check_bmc_keys(protocol)?;
        }
        if is_live { node.check_live_image() } else { Ok(()) }
    }

    fn check_deploy(&self, id: Id) -> Verdict {
        let node = &self.nodes[id];
        let method = node.deploy_method();
        if method == "ramdisk" && node.interface(F::BootInterface) == "fake" {
            return Err("the boot interface fake cannot boot a ramdisk".into());
        }
        self.validate(id, F::BootInterface)?;
        node.check_capabilities()?;
        if method == "ramdisk" {
            return Ok(());
        }
        node.check_root_device()?;
        let source = node.instance("image_source").as_str().unwrap_or_default();
        match method {
            "direct" => node.check_disk_image(source),
            "bootc" if !source.starts_with("oci://") => {
                lacks("an image_source that starts with oci://")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_agent_image(&self, id: Id) -> Verdict {
        let node = &self.nodes[id];
        let has = |key| is_given(&node.record[F::DriverInfo][key]);
        let iso = has("deploy_iso") && node.interface(F::BootInterface) != "ipxe";
        if self.settings.default_agent_image
            || iso
            || (has("deploy_kernel") && has("deploy_ramdisk"))
        {
            return Ok(());
        }
        Err("driver_info is missing deploy_kernel and deploy_ramdisk".to_owned())
    }
}

fn lacks(what: &str) -> Verdict {
    Err(format!("instance_info is missing {what}"))
}

fn has_shape(name: &str, shape: &str, value: &Value) -> Verdict {
    check_shape(name, shape, value).map_err(|refusal| refusal.sentence)
}

fn is_from_glance(source: &str) -> bool {
    source.starts_with("glance://") || parse_uuid(source).is_some()
}

fn check_reference(key: &str, reference: &Value) -> Verdict {
    let text = reference.as_str().unwrap_or_default();
    let scheme = text.split_once(':').unwrap_or_default().0.to_ascii_lowercase();
    if IMAGE_SCHEMES.contains(&scheme.as_str()) || is_from_glance(text) {
        return Ok(());
    }
    Err(format!("{key} in instance_info is neither a UUID nor a URL that Ironic can fetch"))
}

impl Node {
    fn instance(&self, key: &str) -> &Value {
        &self.record[F::InstanceInfo][key]
    }

    fn check_bmc_keys(&self, protocol: Protocol) -> Verdict {
        bmc::access_by(&self.record, protocol)?;
        let info = &self.record[F::DriverInfo];
        match protocol {
            Protocol::None => Ok(()),
            Protocol::Ipmi => has_shape("driver_info", "IpmiInfo", info),
            Protocol::Redfish => has_shape("driver_info", "RedfishInfo", info),
        }
    }

    pub fn check_raid_config(&self, config: &Value) -> Verdict {
        if !is_given(config) {
            return Ok(());
        }
        has_shape("RAID configuration", "RaidConfig", config)?;
        let mut disks = config["logical_disks"].as_array().into_iter().flatten();
        let is_redfish = Protocol::of(self.interface(F::RaidInterface)) == Protocol::Redfish;
        disks.try_for_each(|disk| {
            // Ironic's schema is of a draft in which 1.0 is no integer.
            if disk["size_gb"].is_f64() || disk["number_of_physical_disks"].is_f64() {
                return Err("Write the numbers of a logical disk without a point.".into());
            }
            if is_redfish && disk["interface_type"] == "scsi" {
                return Err("Redfish RAID does not support the interface_type scsi.".into());
            }
            Ok(())
        })
    }

    fn check_one_image(&self) -> Verdict {
        if self.instance_has("image_source") && self.instance_has("boot_iso") {
            return Err("instance_info has both image_source and boot_iso".into());
        }
        Ok(())
    }

    fn check_live_image(&self) -> Verdict {
        self.check_one_image()?;
        let has = |key| self.instance_has(key);
        let source = self.instance("image_source");
        let is_whole_disk = self.is_whole_disk() == Ok(Some(true));
        match (has("boot_iso"), has("kernel"), has("ramdisk")) {
            (true, ..) => check_reference("boot_iso", self.instance("boot_iso")),
            (_, true, true) => Ok(()),
            (_, false, false) if source.as_str().is_some_and(is_from_glance) => Ok(()),
            (_, false, false) if is_whole_disk => check_reference("image_source", source),
            _ => lacks("boot_iso, or kernel and ramdisk"),
        }
    }

    fn check_disk_image(&self, source: &str) -> Verdict {
        let has = |key| self.instance_has(key);
        if source.is_empty() {
            return lacks("image_source");
        }
        let vouched_for = is_from_glance(source)
            || ["file://", "oci://"].iter().any(|scheme| source.starts_with(scheme));
        let has_checksum = match (has("image_os_hash_algo"), has("image_os_hash_value")) {
            (false, false) => has("image_checksum"),
            (algorithm, value) => algorithm && value,
        };
        if !vouched_for && !has_checksum {
            return lacks("image_checksum, or image_os_hash_algo and image_os_hash_value");
        }
        has_shape("instance_info", "DiskImage", &self.record[F::InstanceInfo])
    }

    fn check_root_device(&self) -> Verdict {
        let places =
            [F::InstanceInfo, F::Properties].map(|field| &self.record[field]["root_device"]);
        let hints = places.into_iter().find(|hints| is_given(hints));
        hints.map_or(Ok(()), |hints| has_shape("root_device", "RootDevice", hints))
    }
}
