//! Settings of baremetal-operator that pyrite cannot honour. None is passed over in silence: it is
//! refused if a server could come to harm without it, and otherwise gets a warning.

use anyhow::{bail, ensure};

use super::go_syntax::{Switch, boolean};

#[derive(clap::Args)]
pub struct Flags {
    #[arg(long, hide = true, switch = (), value_parser = boolean)]
    hostclaims: bool,
    #[arg(long, hide = true, switch = (), value_parser = boolean)]
    build_preprov_image: bool,
    #[arg(long, hide = true, default_value = "ironic")]
    provisioner: String,
    #[arg(long, hide = true, env = "IRONIC_NETWORKING_ENABLED", switch = (), value_parser = boolean)]
    ironic_networking_enabled: bool,
}

const ONE_AGENT: &str = "every architecture gets the same agent";

/// How the name of a variable starts, and what happens in spite of it.
const WITHOUT_EFFECT: [(&str, &str); 10] = [
    ("DEPLOY_KERNEL_URL_", ONE_AGENT),
    ("DEPLOY_RAMDISK_URL_", ONE_AGENT),
    ("DEPLOY_ISO_URL_", ONE_AGENT),
    ("DEPLOY_KERNEL_BY_ARCH", ONE_AGENT),
    ("DEPLOY_RAMDISK_BY_ARCH", ONE_AGENT),
    ("DEPLOY_ISO_BY_ARCH", ONE_AGENT),
    ("IRONIC_EXTERNAL_URL_V6", "a BMC on IPv6 is given Ironic's usual URL for virtual media"),
    ("IRONIC_SWITCH_", "switches are not managed"),
    ("PROVISIONER_PLUGIN_DIR", "no plug-in is loaded"),
    // In the Go operator it reaches a setting that only TLS listeners read.
    ("IRONIC_SKIP_CLIENT_SAN_VERIFY", "as with baremetal-operator, Ironic's name is still checked"),
];

impl Flags {
    pub fn refuse_or_warn(&self) -> anyhow::Result<()> {
        ensure!(self.provisioner == "ironic", "--provisioner: pyrite has only `ironic`");
        if self.build_preprov_image {
            bail!(
                "--build-preprov-image: pyrite has no PreprovisioningImages yet, and would boot \
                 another agent than they name; drop the flag to use the DEPLOY_*_URL variables"
            );
        }
        if self.ironic_networking_enabled {
            bail!(
                "IRONIC_NETWORKING_ENABLED: pyrite does not manage switches yet, and would leave \
                 servers on the wrong networks"
            );
        }
        if self.hostclaims {
            tracing::warn!("--hostclaims has no effect: pyrite does not bind HostClaims yet");
        }
        let is_set =
            |value: &std::ffi::OsStr| !value.is_empty() && !value.eq_ignore_ascii_case("false");
        for (name, _) in std::env::vars_os().filter(|(_, value)| is_set(value)) {
            let name = name.to_string_lossy();
            if let Some((_, instead)) =
                WITHOUT_EFFECT.iter().find(|(start, _)| name.starts_with(start))
            {
                tracing::warn!("{name} has no effect: {instead}");
            }
        }
        Ok(())
    }
}
