//! What the judge has found so far.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use pyrite_operator::seam::Key;

use super::{Excuse, Promise};
use crate::file::HostName;

#[derive(Clone)]
pub struct Breach(pub Promise, pub String);

impl Breach {
    pub fn new(promise: Promise, subject: &Key, what: impl Display) -> Self {
        Self(promise, format!("{}: {what}", HostName::of(subject).0))
    }
}

/// The promises write to it while they read the records beside it.
#[derive(Clone, Default)]
pub struct Verdict(RefCell<Findings>);

#[derive(Clone, Default)]
struct Findings {
    /// The first is the one to explain.
    breach: Option<Breach>,
    tested: BTreeSet<Promise>,
    excused: BTreeSet<(Excuse, String)>,
    is_foreign: bool,
}

impl Verdict {
    /// An operator that `is_foreign` is held only to [`Promise::OF_ANY_OPERATOR`].
    pub fn new(is_foreign: bool) -> Self {
        Self(RefCell::new(Findings { is_foreign, ..Findings::default() }))
    }

    pub fn is_foreign(&self) -> bool {
        self.0.borrow().is_foreign
    }

    /// The run has given the operator the chance to break this promise.
    pub fn test(&self, promise: Promise) {
        self.0.borrow_mut().tested.insert(promise);
    }

    pub fn fail(&self, promise: Promise, subject: &Key, what: impl Display) {
        self.fail_unless(None, promise, subject, what);
    }

    pub fn fail_unless(
        &self,
        excuse: Option<Excuse>,
        promise: Promise,
        subject: &Key,
        what: impl Display,
    ) {
        let (breach, mut findings) = (Breach::new(promise, subject, what), self.0.borrow_mut());
        match excuse {
            _ if findings.is_foreign && !Promise::OF_ANY_OPERATOR.contains(&promise) => {}
            Some(excuse) => drop(findings.excused.insert((excuse, breach.1))),
            None => drop(findings.breach.get_or_insert(breach)),
        }
    }

    pub fn note(&self, outcome: Result<(), Breach>) {
        if let Err(breach) = outcome {
            self.0.borrow_mut().breach.get_or_insert(breach);
        }
    }

    pub fn is_breached(&self) -> bool {
        self.0.borrow().breach.is_some()
    }

    pub fn take_breach(&self) -> Option<Breach> {
        self.0.borrow_mut().breach.take()
    }

    pub fn tested(&self) -> BTreeSet<Promise> {
        self.0.borrow().tested.clone()
    }

    /// How many different faults each excuse has covered.
    pub fn excuses(&self) -> BTreeMap<Excuse, u64> {
        let mut counts = BTreeMap::new();
        self.0.borrow().excused.iter().for_each(|(it, _)| *counts.entry(*it).or_default() += 1);
        counts
    }
}
