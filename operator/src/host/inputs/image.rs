//! From a host's image, hints and profile to what Ironic is asked to deploy.

use pyrite_api_spec::Gather;
use pyrite_api_spec::wire::Properties;
use pyrite_provisioner::{Checksum, ImageSource};

use crate::crd::{ChecksumType, Image, ImageFormat, RootDeviceHints};
use crate::host::incident::BadInput;
use crate::validate;

/// A profile's name, and the device name or SCSI address of its root disk.
const PROFILES: [(&str, &str, &str); 6] = [
    ("unknown", "/dev/sda", ""),
    ("libvirt", "/dev/vda", ""),
    ("openstack", "/dev/vdb", ""),
    ("dell", "", "0:0:0:0"),
    ("dell-raid", "", "0:2:0:0"),
    ("empty", "", ""),
];

pub fn profile_hints(profile: &str) -> Result<RootDeviceHints, BadInput> {
    let Some((_, device, hctl)) = PROFILES.into_iter().find(|(name, ..)| *name == profile) else {
        let names = PROFILES.map(|(name, ..)| name).join(", ");
        return Err(BadInput::new(format!("spec.hardwareProfile must be one of {names}")));
    };
    Ok(RootDeviceHints { device_name: device.into(), hctl: hctl.into(), ..Default::default() })
}

pub fn root_device(hints: &RootDeviceHints) -> Properties {
    let by_path = hints.device_name.starts_with("/dev/disk/by-path/");
    let size = Some(hints.min_size_gigabytes).filter(|size| *size > 0).map(|size| size.to_string());
    let rotational = hints.rotational.map(|rotational| rotational.to_string());
    [
        (if by_path { "by_path" } else { "name" }, "s== ", &hints.device_name),
        ("hctl", "s== ", &hints.hctl),
        ("serial", "s== ", &hints.serial_number),
        ("wwn", "s== ", &hints.wwn),
        ("wwn_with_extension", "s== ", &hints.wwn_with_extension),
        ("wwn_vendor_extension", "s== ", &hints.wwn_vendor_extension),
        ("model", "<in> ", &hints.model),
        ("vendor", "<in> ", &hints.vendor),
        ("size", ">= ", &size.unwrap_or_default()),
        ("rotational", "", &rotational.unwrap_or_default()),
    ]
    .into_iter()
    .filter(|(_, _, value)| !value.is_empty())
    .map(|(key, operator, value)| (key.to_owned(), format!("{operator}{value}").into()))
    .gather()
}

/// With `custom_deploy`, the agent's own step decides whether it needs a checksum.
pub fn source(image: &Image, custom_deploy: bool) -> Result<ImageSource, BadInput> {
    let url = image.url.clone();
    if image.format == Some(ImageFormat::LiveIso) && !custom_deploy {
        return Ok(ImageSource::LiveIso { url });
    }
    if let Some(fault) = validate::checksum_fault(image, !custom_deploy) {
        return Err(BadInput::new(fault));
    }
    let value = image.checksum.clone();
    let checksum = match image.checksum_type {
        _ if value.is_empty() => Checksum::None,
        None | Some(ChecksumType::Auto) => Checksum::Detect(value),
        Some(algorithm) => Checksum::Known { algorithm: algorithm.to_string(), value },
    };
    Ok(ImageSource::Disk { url, format: image.format.map(|format| format.to_string()), checksum })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn hints_become_ironics_expressions() {
        let hints = json!({
            "deviceName": "/dev/disk/by-path/pci-0", "minSizeGigabytes": 100, "model": "Disk", "rotational": false,
        });
        let expected = json!({
            "by_path": "s== /dev/disk/by-path/pci-0", "size": ">= 100", "model": "<in> Disk", "rotational": "false",
        });
        assert_eq!(Value::from(root_device(&serde_json::from_value(hints).unwrap())), expected);
    }

    #[test]
    fn each_kind_of_image_has_its_own_rule_for_checksums() {
        for (image, accepted) in [
            (json!({"url": "http://i.test/a", "checksum": "c"}), true),
            (json!({"url": "http://i.test/a"}), false),
            (json!({"url": "http://i.test/a", "format": "live-iso"}), true),
            (json!({"url": "oci://i.test/a"}), true),
            (json!({"url": "oci://i.test/a", "checksum": "c"}), false),
        ] {
            let verdict = source(&serde_json::from_value(image.clone()).unwrap(), false);
            assert_eq!(verdict.is_ok(), accepted, "{image}");
        }
    }
}
