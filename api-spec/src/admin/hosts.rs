//! Nodes and their work in the terms of Metal3's BareMetalHost.

spelled! {
    /// What a host is doing, as far as Ironic has work in it.
    HostPhase {
        Registering = "registering",
        Inspecting = "inspecting",
        Preparing = "preparing",
        Provisioning = "provisioning",
        Servicing = "servicing",
        Deprovisioning = "deprovisioning",
    }
}

/// The name that Metal3 gives the node of the host `namespace/name`. `None` for any other form.
pub fn node_of_host(host: &str) -> Option<String> {
    let (namespace, name) = host.split_once('/')?;
    let is_part = |part: &str| !part.is_empty() && !part.contains(['/', '~']);
    (is_part(namespace) && !namespace.contains('.') && is_part(name))
        .then(|| format!("{namespace}~{name}"))
}
