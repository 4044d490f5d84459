//! Where BareMetalSwitches are written to.

use anyhow::{Context, ensure};
use pyrite_operator::SwitchSecrets;

use super::flags::name;
use super::given;
use super::go_syntax::{Switch, boolean};

#[derive(clap::Args)]
#[group(id = "switches")]
#[command(next_help_heading = "Switches")]
pub struct Flags {
    /// Hand BareMetalSwitches to Ironic's networking service. It needs the next three
    #[arg(long, env = "IRONIC_NETWORKING_ENABLED", switch = (), value_parser = boolean)]
    ironic_networking_enabled: bool,
    /// The Secret, beside the switches, that gets their configuration file
    #[arg(long, env = "IRONIC_SWITCH_CONFIGS_SECRET", value_name = "NAME", value_parser = name)]
    ironic_switch_configs_secret: Option<String>,
    /// The Secret that gets their SSH keys
    #[arg(long, env = "IRONIC_SWITCH_CREDENTIALS_SECRET", value_name = "NAME", value_parser = name)]
    ironic_switch_credentials_secret: Option<String>,
    /// Where Ironic has mounted that Secret
    #[arg(long, env = "IRONIC_SWITCH_CREDENTIALS_PATH", value_name = "FOLDER")]
    ironic_switch_credentials_path: Option<String>,
}

impl Flags {
    pub fn secrets(&self) -> anyhow::Result<Option<SwitchSecrets>> {
        let variables = [
            ("IRONIC_SWITCH_CONFIGS_SECRET", &self.ironic_switch_configs_secret),
            ("IRONIC_SWITCH_CREDENTIALS_SECRET", &self.ironic_switch_credentials_secret),
            ("IRONIC_SWITCH_CREDENTIALS_PATH", &self.ironic_switch_credentials_path),
        ];
        if !self.ironic_networking_enabled {
            for (name, _) in variables.iter().filter(|(_, value)| given(value).is_some()) {
                tracing::warn!("{name} has no effect without IRONIC_NETWORKING_ENABLED");
            }
            return Ok(None);
        }
        let [configs, credentials, path] = variables.map(|(name, value)| {
            given(value).with_context(|| format!("IRONIC_NETWORKING_ENABLED needs {name}"))
        });
        let mut secrets = SwitchSecrets::default();
        (secrets.configs, secrets.credentials, secrets.credentials_path) =
            (configs?, credentials?, path?);
        ensure!(
            secrets.configs != secrets.credentials,
            "IRONIC_SWITCH_CONFIGS_SECRET and IRONIC_SWITCH_CREDENTIALS_SECRET must differ"
        );
        ensure!(
            !secrets.credentials_path.contains(|c: char| c.is_control() || c == '%'),
            "IRONIC_SWITCH_CREDENTIALS_PATH can have neither control characters nor percent signs"
        );
        Ok(Some(secrets))
    }
}
