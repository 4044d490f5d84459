//! The `never` steps in force. After an event, only those that it may concern are judged.

use std::collections::{BTreeMap, BTreeSet};

use pyrite_operator::seam::Key;

use crate::check::View;
use crate::file::{Check, Condition};

#[derive(Clone, Default)]
pub struct Nevers {
    by_step: BTreeMap<usize, Check>,
    by_subject: BTreeMap<Key, Vec<usize>>,
    /// The steps of those that anything may concern.
    general: Vec<usize>,
}

impl Nevers {
    pub fn add(&mut self, step: usize, check: Check) {
        match check.conditions.iter().map(Condition::subject).collect::<Option<BTreeSet<_>>>() {
            Some(subjects) => subjects
                .into_iter()
                .for_each(|it| self.by_subject.entry(it).or_default().push(step)),
            None => self.general.push(step),
        }
        self.by_step.insert(step, check);
    }

    pub fn is_empty(&self) -> bool {
        self.by_step.is_empty()
    }

    /// The step of the first that holds. With `touched`, nothing else has changed.
    pub fn first_to_hold(
        &self,
        touched: Option<&BTreeSet<Key>>,
        view: &impl View,
    ) -> Option<usize> {
        let holds = |step: &&usize| self.by_step.get(step).is_some_and(|it| it.judge(view).is_ok());
        let Some(touched) = touched else { return self.by_step.keys().find(holds).copied() };
        let concerned = touched.iter().filter_map(|key| self.by_subject.get(key)).flatten();
        concerned.chain(&self.general).filter(holds).min().copied()
    }
}
