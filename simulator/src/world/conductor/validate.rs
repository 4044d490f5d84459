//! Whether a node has what each of its interfaces needs.

use pyrite_api_spec::fields::NodeField as F;

use crate::resource::Id;
use crate::world::node::Node;
use crate::world::{World, bmc, drivers};

impl World {
    /// `Err` holds the reason that `validate` reports.
    pub fn validate(&self, id: Id, interface: F) -> Result<(), String> {
        let node = &self.nodes[id];
        if !node.supports(interface) {
            let (driver, kind) = (node.interface(F::Driver), drivers::kind_of(interface));
            return Err(format!("Driver {driver} does not support {kind} on this node"));
        }
        match (interface, node.interface(interface)) {
            _ if node.is_fake() => Ok(()),
            (F::BootInterface, "ipxe") if self.ports_of(id).is_empty() => {
                Err(format!("Node {} does not have any port to boot from", node.uuid))
            }
            (F::BootInterface, _) if node.deploy_method() == "ramdisk" => Ok(()),
            (F::BootInterface, _) => self.check_agent_image(id),
            (F::DeployInterface, _) => {
                self.validate(id, F::BootInterface).and_then(|()| check_image(node))
            }
            (_, "agent" | "noop") => Ok(()),
            _ => bmc::access(&node.record).map(drop),
        }
    }

    pub(super) fn check_agent_image(&self, id: Id) -> Result<(), String> {
        let node = &self.nodes[id];
        let has = |key| node.record.entry(F::DriverInfo, key).is_some();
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

fn check_image(node: &Node) -> Result<(), String> {
    let info = |key| node.record.entry(F::InstanceInfo, key);
    let has = |key| info(key).is_some();
    let source = info("image_source").unwrap_or_default();
    let needs_checksum = source.starts_with("http://") || source.starts_with("https://");
    let has_checksum = match (has("image_os_hash_algo"), has("image_os_hash_value")) {
        (false, false) => has("image_checksum"),
        (algorithm, value) => algorithm && value,
    };
    let missing = match node.deploy_method() {
        "custom-agent" => return Ok(()),
        "ramdisk" if has("boot_iso") || (has("kernel") && has("ramdisk")) => return Ok(()),
        "ramdisk" => "boot_iso, or kernel and ramdisk",
        "bootc" if !source.starts_with("oci://") => "an image_source that starts with oci://",
        _ if source.is_empty() => "image_source",
        _ if needs_checksum && !has_checksum => {
            "image_checksum, or image_os_hash_algo and image_os_hash_value"
        }
        _ => return Ok(()),
    };
    Err(format!("instance_info is missing {missing}"))
}
