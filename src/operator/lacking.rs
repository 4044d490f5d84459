//! Settings of baremetal-operator that pyrite cannot honour. None is passed over in silence: it is
//! refused if a server could come to harm without it, and otherwise gets a warning.

use anyhow::ensure;

#[derive(clap::Args)]
pub struct Flags {
    #[arg(long, hide = true, default_value = "ironic")]
    provisioner: String,
}

/// A variable, and what happens in spite of it.
const WITHOUT_EFFECT: [(&str, &str); 2] = [
    ("PROVISIONER_PLUGIN_DIR", "no plug-in is loaded"),
    // In the Go operator it reaches a setting that only TLS listeners read.
    ("IRONIC_SKIP_CLIENT_SAN_VERIFY", "as with baremetal-operator, Ironic's name is still checked"),
];

impl Flags {
    pub fn refuse_or_warn(&self) -> anyhow::Result<()> {
        ensure!(self.provisioner == "ironic", "--provisioner: pyrite has only `ironic`");
        for (name, instead) in WITHOUT_EFFECT {
            if super::variable(name).is_some_and(|value| !value.eq_ignore_ascii_case("false")) {
                tracing::warn!("{name} has no effect: {instead}");
            }
        }
        Ok(())
    }
}
