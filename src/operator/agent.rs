//! Which agent the hosts boot.

use std::collections::BTreeMap;

use anyhow::bail;
use pyrite_operator::Settings;
use pyrite_provisioner::ops::Ramdisk;

use super::given;
use super::go_syntax::{Switch, boolean};

#[derive(clap::Args)]
#[group(id = "agent")]
#[command(next_help_heading = "The agent")]
pub struct Flags {
    /// The agent's kernel
    #[arg(long, env = "DEPLOY_KERNEL_URL", value_name = "URL")]
    deploy_kernel_url: Option<String>,
    /// The agent's initial RAM disk
    #[arg(long, env = "DEPLOY_RAMDISK_URL", value_name = "URL")]
    deploy_ramdisk_url: Option<String>,
    /// The agent's ISO, for hosts that can boot one
    #[arg(long, env = "DEPLOY_ISO_URL", value_name = "URL")]
    deploy_iso_url: Option<String>,
    /// Take each host's agent from its PreprovisioningImage. With the URLs above, fill those in too
    #[arg(long, switch = (), value_parser = boolean)]
    build_preprov_image: bool,
}

/// URLs by lower-case architecture.
type Variants = BTreeMap<String, String>;

impl Flags {
    pub fn apply(&self, settings: &mut Settings) -> anyhow::Result<()> {
        settings.build_preprov_image = self.build_preprov_image;
        settings.agent_kernel = given(&self.deploy_kernel_url);
        settings.ramdisk.iso = given(&self.deploy_iso_url);
        settings.ramdisk.kernel_and_initrd =
            match (given(&self.deploy_kernel_url), given(&self.deploy_ramdisk_url)) {
                (Some(kernel), Some(initrd)) => Some((kernel, initrd)),
                (None, None) => None,
                // Another builder may supply only an initrd.
                (Some(_), None) if self.build_preprov_image => None,
                _ => bail!("set both DEPLOY_KERNEL_URL and DEPLOY_RAMDISK_URL, or neither"),
            };

        let Ramdisk { kernel_and_initrd, iso } = settings.ramdisk.clone();
        let kernels = self.variants("KERNEL", kernel_and_initrd.is_some())?;
        let initrds = self.variants("RAMDISK", kernel_and_initrd.is_some())?;
        let isos = self.variants("ISO", iso.is_some())?;
        for architecture in kernels.keys().chain(initrds.keys()).chain(isos.keys()) {
            let own = |urls: &Variants, usual| urls.get(architecture).unwrap_or(usual).clone();
            let agent = Ramdisk {
                kernel_and_initrd: (kernel_and_initrd.as_ref())
                    .map(|(kernel, initrd)| (own(&kernels, kernel), own(&initrds, initrd))),
                iso: iso.as_ref().map(|iso| own(&isos, iso)),
            };
            settings.agent_images.insert(architecture.clone(), agent);
        }
        Ok(())
    }

    /// Reads `DEPLOY_<part>_URL_<ARCH>` and, for what that leaves open, `DEPLOY_<part>_BY_ARCH`.
    fn variants(&self, part: &str, has_usual: bool) -> anyhow::Result<Variants> {
        let (usual, list) = (format!("DEPLOY_{part}_URL"), format!("DEPLOY_{part}_BY_ARCH"));
        let mut variants = Variants::new();
        for (name, value) in std::env::vars_os().filter(|(_, value)| !value.is_empty()) {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let suffix = name.strip_prefix(&format!("{usual}_"));
            if suffix.is_none() && name != list {
                continue;
            }
            if !self.build_preprov_image || !has_usual {
                tracing::warn!("{name} has no effect without --build-preprov-image and {usual}");
            } else if let Some(architecture) = suffix {
                variants.insert(architecture.to_ascii_lowercase(), value.into());
            } else {
                for entry in value.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
                    let pair = entry.split_once(':').filter(|(_, url)| url.contains(":/"));
                    let Some((architecture, url)) = pair else {
                        bail!("{list} must be like x86_64:URL,aarch64:URL");
                    };
                    variants.entry(architecture.to_ascii_lowercase()).or_insert(url.into());
                }
            }
        }
        Ok(variants)
    }
}
