use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use pyrite_provisioner::PersistentBoot;
use pyrite_provisioner::ops::Ramdisk;

use crate::shard::Shard;

/// How the operator is set up. The defaults are baremetal-operator's, apart from `concurrency`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The namespaces to manage; all of them if empty.
    pub namespaces: Vec<String>,
    /// Without one, the operator manages every host that no shard owns.
    pub shard: Option<Shard>,
    /// How many hosts are worked on at once. Waiting for Ironic does not count as work.
    pub concurrency: NonZeroUsize,
    /// How many network-booted hosts may be busy at once.
    pub provisioning_limit: NonZeroUsize,
    /// How often one image is tried; 0 means for ever.
    pub max_provisioning_retries: u32,
    /// How long the transport waits for a reply of Ironic's.
    pub ironic_timeout: Duration,
    pub ramdisk: Ramdisk,
    /// What the built-in image builder hands out in place of `ramdisk`, by lower-case architecture.
    pub agent_images: BTreeMap<String, Ramdisk>,
    /// For a PreprovisioningImage that is only an initrd.
    pub agent_kernel: Option<String>,
    /// Each host's agent comes from its PreprovisioningImage.
    pub build_preprov_image: bool,
    /// Where a BMC on IPv6 fetches virtual media from.
    pub external_url_v6: Option<String>,
    pub host_claims: bool,
    /// Manage Machines, MachineSets and MachineDeployments.
    pub machines: bool,
    /// Set if BareMetalSwitches are rendered for Ironic's networking service.
    pub switches: Option<SwitchSecrets>,
    pub live_iso_boot: PersistentBoot,
    pub disk_boot: PersistentBoot,
    /// Without one, hosts that boot from the network are refused.
    pub has_provisioning_network: bool,
    /// Writes are logged instead of made.
    pub dry_run: bool,
}

/// The Secrets that a namespace's switches are written to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SwitchSecrets {
    pub configs: String,
    pub credentials: String,
    /// Where Ironic mounts `credentials`.
    pub credentials_path: String,
}

impl Default for Settings {
    fn default() -> Self {
        let count = |count| NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN);
        Self {
            namespaces: Vec::new(),
            shard: None,
            concurrency: count(16),
            provisioning_limit: count(20),
            max_provisioning_retries: 5,
            ironic_timeout: Duration::from_secs(30),
            ramdisk: Ramdisk::default(),
            agent_images: BTreeMap::new(),
            agent_kernel: None,
            build_preprov_image: false,
            external_url_v6: None,
            host_claims: false,
            machines: false,
            switches: None,
            live_iso_boot: PersistentBoot::Default,
            disk_boot: PersistentBoot::Default,
            has_provisioning_network: true,
            dry_run: false,
        }
    }
}

impl Settings {
    pub(crate) fn manages(&self, namespace: &str) -> bool {
        self.namespaces.is_empty() || self.namespaces.iter().any(|managed| managed == namespace)
    }
}
