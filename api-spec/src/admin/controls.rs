//! What a server's BMC lets a client set and read, besides the power.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

spelled! {
    /// Where a server looks for something to boot.
    BootDevice {
        Pxe = "pxe",
        Disk = "disk",
        Cdrom = "cdrom",
        Bios = "bios",
        UefiHttp = "uefihttp",
        Safe = "safe",
    }
}

spelled! {
    /// A virtual drive.
    Drive {
        Cdrom = "cdrom",
        Floppy = "floppy",
    }
}

spelled! {
    /// The state of an indicator.
    Light {
        Blinking = "blinking",
        Off = "off",
        On = "on",
    }
}

spelled! {
    /// What a BMC makes of its server's condition.
    Health {
        Ok = "OK",
        Warning = "Warning",
        Critical = "Critical",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Controls {
    pub boot_device: BootDevice,
    /// A device for the next boot only.
    pub boot_once: Option<BootDevice>,
    pub secure_boot: bool,
    pub indicator: Light,
    pub health: Option<Health>,
    /// The URL of the image in each drive.
    pub media: BTreeMap<Drive, String>,
    pub subscriptions: Vec<Subscription>,
    /// Non-maskable interrupts received.
    pub nmis: u32,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            boot_device: BootDevice::Disk,
            boot_once: None,
            secure_boot: false,
            indicator: Light::On,
            health: None,
            media: BTreeMap::new(),
            subscriptions: Vec::new(),
            nmis: 0,
        }
    }
}

/// A request to a Redfish BMC for its events. None is ever sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Subscription {
    pub id: String,
    pub destination: String,
    pub context: String,
    pub protocol: String,
    pub event_types: Vec<String>,
}
