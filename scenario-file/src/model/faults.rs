//! The ways in which a scenario disturbs the operator.

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HostName, is_default};

/// Declares an enum that is spelled in kebab case, in files and in messages alike.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[derive(strum::Display, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }
    };
}

words! {
    Victim {
        Operator,
    }
}

words! {
    WatchAction {
        /// Deliver nothing, so that the operator's cache goes stale.
        Stall,
        /// Deliver all that was held back.
        Resume,
        /// Drop all that was not delivered, and list again.
        Expire,
    }
}

words! {
    /// A kind of request that the operator sends.
    RequestKind {
        StoreStatus,
        /// A write to the host other than to its status.
        EditHost,
        WriteSecret,
        WriteHardwareData,
        /// A write to an object of any other kind.
        WriteObject,
        CreateEvent,
        CreateNode,
        CreatePort,
        PatchNode,
        Manage,
        Inspect,
        Provide,
        Active,
        Deleted,
        Abort,
        Adopt,
        Clean,
        Service,
        /// Any verb that has no name of its own here.
        OtherVerb,
        Power,
        Maintenance,
        /// Attaching or detaching virtual media.
        Media,
        /// Making or deleting a subscription to a BMC's events.
        Subscription,
        DeleteNode,
        ReadHost,
        /// A read of any other object.
        ReadObject,
        /// A read of one node, or of something below it.
        ReadNode,
        /// Discovery, or a list of nodes or ports.
        ReadList,
        /// A write to a Machine, a set or a deployment.
        WritePool,
    }
}

words! {
    /// What happens to a trapped request.
    Fault {
        /// It is answered 503 and has no effect.
        Unavailable,
        /// It is answered 409 and has no effect.
        Conflict,
        /// It takes effect, and its reply is lost.
        LoseReply,
        /// It arrives late.
        Delay,
        /// It takes effect, and its reply arrives late.
        DelayReply,
        /// The operator crashes, and the request is lost.
        CrashBefore,
        /// It takes effect, and the operator crashes before it hears so.
        CrashAfter,
        /// The operator crashes, and the request arrives late.
        CrashInFlight,
        /// It is answered 503, and arrives late all the same.
        FailInFlight,
    }
}

/// It springs once. One that never does fails the scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trap {
    pub request: RequestKind,
    /// Only requests about this host.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    /// Only requests about objects of this kind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    /// How many matching requests to let pass first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip: u32,
    pub then: Fault,
    /// How late "late" is; 5s unless given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<Span>,
}

impl RequestKind {
    pub fn is_write(self) -> bool {
        !matches!(self, Self::ReadHost | Self::ReadObject | Self::ReadNode | Self::ReadList)
    }

    pub fn of_verb(verb: Option<Verb>) -> Self {
        match verb {
            Some(Verb::Manage) => Self::Manage,
            Some(Verb::Inspect) => Self::Inspect,
            Some(Verb::Provide) => Self::Provide,
            Some(Verb::Active | Verb::Deploy) => Self::Active,
            Some(Verb::Deleted | Verb::Undeploy) => Self::Deleted,
            Some(Verb::Abort) => Self::Abort,
            Some(Verb::Adopt) => Self::Adopt,
            Some(Verb::Clean) => Self::Clean,
            Some(Verb::Service) => Self::Service,
            _ => Self::OtherVerb,
        }
    }
}

words! {
    /// What has a backup.
    Store {
        /// Every object but the events, as in a snapshot of etcd.
        Cluster,
        /// Ironic's database.
        Ironic,
    }
}

/// A host that is taken out of the cluster, past its finalizers, and created again with a new UID.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutBack {
    pub host: HostName,
    /// Carry its status over in the status annotation, as `clusterctl move` does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with_status: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replace {
    pub host: HostName,
}

/// How far the operator's clock is from that of Ironic and the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Skew {
    Ahead(Span),
    Behind(Span),
}
