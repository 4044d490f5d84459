//! The keys of `driver_info` that the drivers' default interfaces read.

use pyrite_api_spec::fields::NodeField as F;

use crate::world::Protocol;

type Keys = &'static [(&'static str, &'static str)];

const FAKE_VENDOR: Keys = &[
    ("B1", "A made-up key that nothing reads. Required."),
    ("B2", "Another made-up key that nothing reads. Required."),
];

const NETWORK_BOOT: Keys = &[
    ("deploy_kernel", "Where the agent's kernel is. Required."),
    ("deploy_ramdisk", "Where the agent's ramdisk is. Required."),
    ("rescue_kernel", "Where the kernel for a rescue is. Needed only to rescue."),
    ("rescue_ramdisk", "Where the ramdisk for a rescue is. Needed only to rescue."),
    ("kernel_append_params", "The kernel's command line, in place of Ironic's. Optional."),
    ("force_persistent_boot_device", "Whether a boot device lasts: Always, Default or Never."),
];

const REDFISH: Keys = &[
    ("redfish_address", "The URL of the BMC. Required."),
    ("redfish_system_id", "The path of the system, if the BMC has several. Optional."),
    ("redfish_username", "The user to log in as. Optional."),
    ("redfish_password", "That user's password. Optional."),
    ("redfish_auth_type", "How to log in: basic, session or auto. Optional."),
    ("redfish_verify_ca", "Whether to check the BMC's certificate, or a CA's path. Optional."),
    ("redfish_tls_minimum_version", "The oldest TLS to speak. Optional."),
    ("redfish_tls_ciphers", "The ciphers to offer, as OpenSSL spells them. Optional."),
    ("firmware_update_unresponsive_bmc_wait", "Seconds of rest after a BMC's update. Optional."),
];

const IPMI: Keys = &[
    ("ipmi_address", "The host name or IP address of the BMC. Required."),
    ("ipmi_port", "Its port, 623 unless given. Optional."),
    ("ipmi_username", "The user to log in as. Optional."),
    ("ipmi_password", "That user's password. Optional."),
    ("ipmi_hex_kg_key", "The BMC's Kg key, in hexadecimal. Optional."),
    ("ipmi_priv_level", "The privilege to ask for, ADMINISTRATOR unless given. Optional."),
    ("ipmi_protocol_version", "1.5 or 2.0. Optional."),
    ("ipmi_cipher_suite", "The number of the cipher suite. Optional."),
    ("ipmi_bridging", "One of no, single and dual. Optional."),
    ("ipmi_local_address", "Our own address on the bus, when bridging. Optional."),
    ("ipmi_target_channel", "The channel of the last hop. Needed only to bridge."),
    ("ipmi_target_address", "The address of the last hop. Needed only to bridge."),
    ("ipmi_transit_channel", "The channel of the first hop. Needed only for dual bridging."),
    ("ipmi_transit_address", "The address of the first hop. Needed only for dual bridging."),
    ("ipmi_force_boot_device", "Whether to set the boot device at each power-on. Optional."),
    ("ipmi_disable_boot_timeout", "Whether to keep the boot device from expiring. Optional."),
];

pub fn of(field: F, interface: &str) -> Keys {
    match (field, interface, Protocol::of(interface)) {
        (F::VendorInterface, "fake", _) => FAKE_VENDOR,
        (F::BootInterface, "ipxe", _) => NETWORK_BOOT,
        (F::PowerInterface, _, Protocol::Redfish) => REDFISH,
        (F::PowerInterface, _, Protocol::Ipmi) => IPMI,
        _ => &[],
    }
}
