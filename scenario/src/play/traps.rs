//! Traps that wait for a request of the operator.

use super::requests::Label;
use crate::file::{Fault, RequestKind, Trap};

#[derive(Default)]
pub struct Traps {
    /// Each with its number, counted from 1.
    armed: Vec<(usize, Trap)>,
    set: usize,
    last_has_sprung: bool,
    pub sprung: Vec<(RequestKind, Fault)>,
}

impl Traps {
    pub fn set(&mut self, trap: Trap) {
        self.set += 1;
        self.last_has_sprung = false;
        self.armed.push((self.set, trap));
    }

    pub fn clear(&mut self) {
        self.armed.clear();
    }

    pub fn last_has_sprung(&self) -> bool {
        self.last_has_sprung
    }

    /// The oldest trap that this request springs.
    pub fn spring(&mut self, request: &Label) -> Option<Trap> {
        let position = self.armed.iter_mut().position(|(_, trap)| {
            let matches = trap.request == request.kind
                && trap.host.as_ref().is_none_or(|host| Some(host.key()) == request.host);
            let passes = matches && trap.skip > 0;
            trap.skip -= u32::from(passes);
            matches && !passes
        })?;
        let (number, trap) = self.armed.remove(position);
        self.last_has_sprung |= number == self.set;
        self.sprung.push((trap.request, trap.then));
        Some(trap)
    }
}
