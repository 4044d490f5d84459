use std::num::NonZeroUsize;

use pyrite_provisioner::PersistentBoot;
use pyrite_provisioner::ops::Ramdisk;

/// How the operator is set up. The defaults are baremetal-operator's, apart from `concurrency`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The namespaces to manage; all of them if empty.
    pub namespaces: Vec<String>,
    /// How many hosts are worked on at once. Waiting for Ironic does not count as work.
    pub concurrency: NonZeroUsize,
    /// How many network-booted hosts may be busy at once.
    pub provisioning_limit: NonZeroUsize,
    /// How often one image is tried; 0 means for ever.
    pub max_provisioning_retries: u32,
    pub ramdisk: Ramdisk,
    pub live_iso_boot: PersistentBoot,
    pub disk_boot: PersistentBoot,
    /// Without one, hosts that boot from the network are refused.
    pub has_provisioning_network: bool,
    /// Writes are logged instead of made.
    pub dry_run: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let count = |count| NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN);
        Self {
            namespaces: Vec::new(),
            concurrency: count(16),
            provisioning_limit: count(20),
            max_provisioning_retries: 5,
            ramdisk: Ramdisk::default(),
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
