//! The states of a node, and the requests that change them.

/// Declares an enum whose variants have one spelling, on the wire and in messages alike.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        pub enum $name {
            $(#[serde(rename = $text)] #[strum(serialize = $text)] $variant,)*
        }
    };
}

spelled! {
    /// A node's `provision_state`.
    ProvisionState {
        Enroll = "enroll",
        Verifying = "verifying",
        Manageable = "manageable",
        Inspecting = "inspecting",
        InspectWait = "inspect wait",
        InspectFailed = "inspect failed",
        Cleaning = "cleaning",
        CleanWait = "clean wait",
        CleanHold = "clean hold",
        CleanFailed = "clean failed",
        Available = "available",
        Deploying = "deploying",
        DeployWait = "wait call-back",
        DeployHold = "deploy hold",
        DeployFailed = "deploy failed",
        Active = "active",
        Deleting = "deleting",
        Error = "error",
        Adopting = "adopting",
        AdoptFailed = "adopt failed",
        Rescuing = "rescuing",
        RescueWait = "rescue wait",
        RescueFailed = "rescue failed",
        Rescue = "rescue",
        Unrescuing = "unrescuing",
        UnrescueFailed = "unrescue failed",
        Servicing = "servicing",
        ServiceWait = "service wait",
        ServiceHold = "service hold",
        ServiceFailed = "service failed",
    }
}

spelled! {
    /// The `target` of a provision-state request.
    Verb {
        Manage = "manage",
        Inspect = "inspect",
        Provide = "provide",
        Clean = "clean",
        Active = "active",
        Deploy = "deploy",
        Rebuild = "rebuild",
        Deleted = "deleted",
        Undeploy = "undeploy",
        Abort = "abort",
        Adopt = "adopt",
        Rescue = "rescue",
        Unrescue = "unrescue",
        Service = "service",
        Unhold = "unhold",
    }
}

spelled! {
    /// A node's `power_state`.
    PowerState {
        On = "power on",
        Off = "power off",
        Error = "error",
    }
}

spelled! {
    /// The `target` of a power request.
    PowerTarget {
        On = "power on",
        Off = "power off",
        Reboot = "rebooting",
        SoftOff = "soft power off",
        SoftReboot = "soft rebooting",
    }
}
