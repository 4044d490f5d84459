//! The system as the runner sees it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use pyrite_operator::seam::{Key, Kind};

use super::System;
use crate::file::Check;
use crate::promises::Breach;
use crate::runner::{Look, Sighting, Turn, Venue};

/// No step of a sound scenario comes near this. It ends a loop that makes no progress.
const MOST_EVENTS: usize = 500_000;
const MOST_EVENTS_OUTSIDE: usize = 30_000;
const EVENTS_PER_HOST: usize = 2_000;

impl Venue for System {
    fn look(&mut self, check: &Check, look: Look) -> Result<Sighting, String> {
        Ok(crate::check::judge(
            check,
            &match look {
                Look::AgainForWait | Look::AgainForNever(_) => self.lately(),
                Look::Expect | Look::FirstForWait | Look::FirstForNever(_) => self.presently(),
            },
        ))
    }

    fn next_event(&mut self, limit: Option<Timestamp>) -> Result<Turn, String> {
        let news = self.news;
        let is_last = !self.make_happen(limit);
        let has_news = self.news != news || self.judge.verdict().is_breached();
        let trouble = self.outside.as_ref().and_then(|it| it.trouble.clone());
        trouble.map_or(Ok(Turn { has_news, is_last }), Err)
    }

    fn went_quiet(&mut self, limit: Option<Timestamp>) -> String {
        if limit.is_none() && self.outside.is_none() {
            let is_retrying = self.is_retrying();
            let (judge, world) = self.court();
            judge.went_quiet(world, is_retrying);
        }
        "the system has gone quiet, and ".into()
    }

    fn take_breach(&mut self) -> Option<Breach> {
        self.judge.verdict().take_breach()
    }

    fn take_touched(&mut self) -> Option<BTreeSet<Key>> {
        self.touched.as_mut().map(std::mem::take)
    }

    fn most_events(&self) -> usize {
        let usual = if self.outside.is_some() { MOST_EVENTS_OUTSIDE } else { MOST_EVENTS };
        self.most_events.unwrap_or(usual) + EVENTS_PER_HOST * self.cluster.list(Kind::HOST).count()
    }
}
