//! What an operator promises, with a file for each promise. See docs/reference/promises.md.
//!
//! They are judged from the requests, the servers and the cluster's history, and share no logic
//! with the operator. `judge` follows a run in process, and `outside` one on a real cluster.

mod as_asked;
pub mod convergence;
mod detached;
mod excuses;
mod interruption;
mod judge;
mod leftovers;
mod limit;
mod names;
mod one_node;
pub mod outside;
mod paused;
pub mod pools;
mod provisioned;
mod records;
pub mod terms;
mod truth;
mod unasked;
mod undone;
mod verdict;

pub use self::excuses::Excuse;
pub use self::judge::Judge;
pub use self::names::Promise;
pub use self::records::{Actor, Label, World};
pub use self::terms::Terms;
pub use self::verdict::Breach;
