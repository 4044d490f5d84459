//! Traps that wait for a request of the operator.

use crate::file::{Fault, RequestKind, Trap};
use crate::promises::Label;

#[derive(Clone, Default)]
pub struct Traps {
    /// Each with the step that set it.
    armed: Vec<(usize, Trap)>,
    last: usize,
    last_has_sprung: bool,
    pub sprung: Vec<(RequestKind, Fault)>,
}

impl Traps {
    pub fn set(&mut self, step: usize, trap: Trap) {
        (self.last, self.last_has_sprung) = (step, false);
        self.armed.push((step, trap));
    }

    /// Gives the step of the first that never sprang.
    pub fn clear(&mut self) -> Option<usize> {
        std::mem::take(&mut self.armed).first().map(|(step, _)| *step)
    }

    pub fn last_has_sprung(&self) -> bool {
        self.last_has_sprung
    }

    /// The oldest trap that this request springs.
    pub fn spring(&mut self, request: &Label) -> Option<Trap> {
        let position = self.armed.iter_mut().position(|(_, trap)| {
            let matches = trap.request == request.kind
                && trap.host.as_ref().is_none_or(|host| Some(host.key()) == request.host)
                && trap
                    .kind
                    .as_deref()
                    .is_none_or(|it| request.object.is_some_and(|of| of.name == it));
            let passes = matches && trap.skip > 0;
            trap.skip -= u32::from(passes);
            matches && !passes
        })?;
        let (step, trap) = self.armed.remove(position);
        self.last_has_sprung |= step == self.last;
        self.sprung.push((trap.request, trap.then));
        Some(trap)
    }
}
