//! All that the operator knows of the outside, apart from Ironic: a cluster and a clock.
//!
//! Production plugs in kube and tokio. A simulation plugs in its own, and so decides when each
//! request lands and what time it is.

mod clock;
mod cluster;
mod kubernetes;
mod object;

pub(crate) use clock::Wake;
pub use clock::{Clock, SystemClock, Timer};
pub use cluster::{Cluster, Failure, Key, Kind, Request, Selection, WatchEvent};
pub use kubernetes::{KubeCluster, RateLimit};
pub use object::Object;
