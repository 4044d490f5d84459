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
pub use self::records::{Actor, Label, World};
pub use self::terms::Terms;
pub use self::verdict::Breach;
pub use crate::file::Promise;

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn the_reference_gives_every_promise_and_every_excuse() {
        let page = include_str!("../../../docs/reference/promises.md");
        let promises = Promise::VARIANTS.iter().map(|it| format!("| {it} | {} |", it.name()));
        let excuses = Excuse::VARIANTS.iter().map(|it| format!("| `{it}` |"));
        let missing: Vec<_> = promises.chain(excuses).filter(|row| !page.contains(row)).collect();
        assert_eq!(missing, [""; 0]);
    }
}
