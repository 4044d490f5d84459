//! Variables of baremetal-operator that pyrite cannot honour. None is passed over in silence.

/// A variable, and what happens in spite of it.
const WITHOUT_EFFECT: [(&str, &str); 2] = [
    ("PROVISIONER_PLUGIN_DIR", "no plug-in is loaded"),
    // In the Go operator it reaches a setting that only TLS listeners read.
    ("IRONIC_SKIP_CLIENT_SAN_VERIFY", "as with baremetal-operator, Ironic's name is still checked"),
];

pub fn warn() {
    for (name, instead) in WITHOUT_EFFECT {
        if super::variable(name).is_some_and(|value| !value.eq_ignore_ascii_case("false")) {
            tracing::warn!("{name} has no effect: {instead}");
        }
    }
}
