//! All that the operator knows of the outside, apart from Ironic: a cluster and a clock.
//!
//! Production plugs in kube and tokio. A simulation plugs in its own, and so decides when each
//! request lands and what time it is.

mod clock;
mod cluster;
mod kubeconfig;
mod kubernetes;
mod object;
mod proxy;
mod watch;

pub(crate) use clock::Wake;
pub use clock::{Clock, SystemClock, Timer};
pub use cluster::{Cluster, Failure, Key, Kind, Request, Selection, WatchEvent};
pub use kubeconfig::find_cluster;
pub use kubernetes::{KubeCluster, RateLimit};
pub use object::Object;
pub use watch::Denials;
