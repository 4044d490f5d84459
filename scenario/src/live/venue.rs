//! A running cluster as the runner sees it.
//!
//! In process a check is judged after every event. Here the system runs on while we look, so a wait
//! goes through all that was recorded since the user last acted, and a passing state is not missed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::OptionFuture;
use jiff::Timestamp;
use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::{Span, Wait};
use pyrite_operator::seam::{Key, Object};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::Instant;

use super::System;
use super::cleanup::Cleanup;
use super::plan::Plan;
use super::record::Record;
use super::sight::{Sight, passed, standing};
use crate::file::{Check, Condition};
use crate::promises::Breach;
use crate::runner::{Look, Sighting, Turn, Venue};

/// How long one `/admin/wait` lasts before it is sent again.
pub const LONG_POLL: Duration = Duration::from_secs(20);

pub struct Live<'a, 'r> {
    pub runtime: &'a Handle,
    pub system: &'a System,
    pub plan: &'a Plan,
    pub record: &'r mut Record<'a>,
    pub cleanup: &'r mut Cleanup,
    pub timeout: Duration,
    pub interrupted: watch::Receiver<bool>,
    /// The simulator refuses a question about a rule that is gone.
    pub removed_rules: Vec<String>,
    pub story: Story,
}

/// Where the story stands in the record.
#[derive(Default)]
pub struct Story {
    /// The oldest version of each host, and the oldest entry, that count.
    places: BTreeMap<Key, usize>,
    entry: usize,
    /// The hosts whose place is where the last wait or write left them, however they went on.
    pinned: BTreeSet<Key>,
    /// Whether the user has acted since the last wait.
    is_acting: bool,
    /// For the step of each `never`, the first version and entry that it has not been judged on.
    unjudged: BTreeMap<usize, (usize, usize)>,
    deadline: Option<Instant>,
    /// What the present wait lacks of the simulator. Not all of that leaves an entry: a lock does not.
    pending: Option<Wait>,
}

impl Venue for Live<'_, '_> {
    fn look(&mut self, check: &Check, look: Look) -> Result<Sighting, String> {
        self.runtime.block_on(async {
            match look {
                Look::Expect => self.expect(check).await,
                Look::FirstForWait => {
                    self.story.deadline = Instant::now().checked_add(self.timeout);
                    self.story.is_acting = false;
                    self.story.pinned.clear();
                    self.record.refresh().await?;
                    self.arrives(check).await
                }
                Look::AgainForWait => self.arrives(check).await,
                Look::FirstForNever(step) => {
                    let version = self.present(check).await?;
                    self.record.refresh().await?;
                    let Story { is_acting, entry, .. } = self.story;
                    let entry = if is_acting { entry } else { self.record.entries.len() };
                    self.story.unjudged.insert(step, (version, entry));
                    self.has_held(step, check).await
                }
                Look::AgainForNever(step) => self.has_held(step, check).await,
            }
        })
    }

    fn next_event(&mut self, _: Option<Timestamp>) -> Result<Turn, String> {
        self.runtime.block_on(async {
            let Story { deadline, pending, .. } = &self.story;
            let poll = pending.as_ref().map(|wait| self.system.simulator.wait(wait, LONG_POLL));
            let is_last = tokio::select! {
                biased;
                _ = self.interrupted.wait_for(|it| *it) => true,
                Some(()) = OptionFuture::from(deadline.map(tokio::time::sleep_until)) => true,
                news = self.record.news() => news.map(|()| false)?,
                Some(polled) = OptionFuture::from(poll) => polled.map(|_| false)?,
            };
            self.record.refresh().await?;
            Ok(Turn { has_news: true, is_last })
        })
    }

    fn went_quiet(&mut self, _: Option<Timestamp>) -> String {
        match self.is_interrupted() {
            true => "interrupted; ".into(),
            false => format!("after {}, ", Span(self.timeout)),
        }
    }

    fn take_breach(&mut self) -> Option<Breach> {
        self.record.breach.take().map(|(promise, seen)| Breach(promise, seen))
    }

    fn take_touched(&mut self) -> Option<BTreeSet<Key>> {
        None
    }

    /// The time-out ends a wait.
    fn most_events(&self) -> usize {
        usize::MAX
    }
}

impl Live<'_, '_> {
    pub fn is_interrupted(&self) -> bool {
        *self.interrupted.borrow() || self.interrupted.has_changed().is_err()
    }

    /// What came before the user's next steps does not count for the wait after them.
    pub async fn begin_acting(&mut self) -> Result<(), String> {
        self.record.refresh().await?;
        if !std::mem::replace(&mut self.story.is_acting, true) {
            let latest = |host: &Key| (host.clone(), self.record.versions(host).len() - 1);
            self.story.places = self.plan.hosts().map(latest).gather();
            self.story.entry = self.record.entries.len();
            self.story.pinned.clear();
        }
        Ok(())
    }

    /// The last versions may still be on their way.
    pub async fn read_to_the_end(&mut self) -> Result<(), String> {
        for host in self.plan.hosts() {
            self.record.read_afresh(host).await?;
        }
        self.record.refresh().await?;
        self.record.check_strays().await?;
        self.record.refresh().await
    }

    pub async fn pin(&mut self, host: &Key, written: Option<Object>) -> Result<(), String> {
        let place = self.record.catch_up(host, written.as_deref()).await?;
        self.story.places.insert(host.clone(), place);
        self.story.pinned.insert(host.clone());
        Ok(())
    }

    fn host_of(&self, check: &Check) -> Option<Key> {
        check.host().map(|host| self.plan.scope.host(host))
    }

    /// The place of the version that the check's host has at this point of the story.
    async fn present(&mut self, check: &Check) -> Result<usize, String> {
        let Some(host) = self.host_of(check) else { return Ok(0) };
        let latest = self.record.read_afresh(&host).await?;
        Ok(self
            .story
            .places
            .get(&host)
            .copied()
            .filter(|_| self.story.pinned.contains(&host))
            .unwrap_or(latest))
    }

    /// The first version from place `from` on for which the check holds. Otherwise what the last
    /// one shows.
    fn search(&self, check: &Check, sight: &mut Sight, from: usize) -> Result<usize, String> {
        let Some(host) = self.host_of(check) else {
            return crate::check::judge(check, sight).map(|()| 0);
        };
        let versions = self.record.versions(&host);
        let mut seen = String::new();
        for (place, version) in versions.iter().enumerate().skip(from.min(versions.len() - 1)) {
            sight.host = version.object.clone();
            match crate::check::judge(check, sight) {
                Ok(()) => return Ok(place),
                Err(instead) => seen = instead,
            }
        }
        Err(seen)
    }

    async fn expect(&mut self, check: &Check) -> Result<Sighting, String> {
        let place = self.present(check).await?;
        self.record.refresh().await?;
        let mut sight = Sight::take(self.system, self.plan, self.record, check).await?;
        let version = |host| self.record.versions(&host).get(place)?.object.clone();
        sight.host = self.host_of(check).and_then(version);
        Ok(crate::check::judge(check, &sight))
    }

    /// If the check has held since the story's place, the story moves on to there.
    async fn arrives(&mut self, check: &Check) -> Result<Sighting, String> {
        let host = self.host_of(check);
        let from = host.as_ref().and_then(|host| self.story.places.get(host).copied()).unwrap_or(0);
        let mut sight = Sight::take(self.system, self.plan, self.record, check).await?;
        let entry = passed(self.plan, self.record, check, self.story.entry);
        sight.unmet.take_if(|_| entry.is_some());
        let found = self.search(check, &mut sight, from);
        self.story.pending = standing(self.plan, check).filter(|_| sight.unmet.is_some());
        Ok(found.map(|place| {
            self.story.entry = entry.unwrap_or(self.story.entry);
            self.story.places.extend(host.clone().map(|host| (host, place)));
            self.story.pinned.extend(host);
        }))
    }

    /// Whether the `never` of this step has held since it was last judged.
    async fn has_held(&mut self, step: usize, check: &Check) -> Result<Sighting, String> {
        let rule = check.standing().and_then(|(_, wait)| wait.rule.as_ref());
        if rule.is_some_and(|it| self.removed_rules.contains(it)) {
            return Ok(Err("its rule is gone".into()));
        }
        let versions = self.host_of(check).map_or(0, |host| self.record.versions(&host).len());
        let judged = (versions, self.record.entries.len());
        let (version, entry) = self.story.unjudged.insert(step, judged).unwrap_or_default();
        let mut sight = Sight::take(self.system, self.plan, self.record, check).await?;
        // An old version, or an old entry, need not have gone with how the rest stands now.
        let on_rest = check.conditions.iter().any(|it| {
            it.subject().is_some() && !matches!(it, Condition::Host(..) | Condition::Event(..))
        });
        let is_lone = check
            .conditions
            .iter()
            .all(|it| matches!(it, Condition::Simulator(..) | Condition::Requests(..)));
        let from = if on_rest { usize::MAX } else { version };
        sight.unmet.take_if(|_| is_lone && passed(self.plan, self.record, check, entry).is_some());
        Ok(self.search(check, &mut sight, from).map(drop))
    }
}
