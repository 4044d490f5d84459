//! The `never` steps in force. After an event, only those that it may concern are judged.

use std::collections::{BTreeMap, BTreeSet};

use pyrite_operator::seam::Key;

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

    /// Each with its step, in order. With `touched`, nothing else has changed.
    pub fn concerned(&self, touched: Option<&BTreeSet<Key>>) -> Vec<(usize, &Check)> {
        let mut steps: Vec<usize> = match touched {
            None => self.by_step.keys().copied().collect(),
            Some(touched) => {
                let of_subjects = touched.iter().filter_map(|key| self.by_subject.get(key));
                of_subjects.flatten().chain(&self.general).copied().collect()
            }
        };
        steps.sort_unstable();
        steps.dedup();
        steps.into_iter().filter_map(|step| Some((step, self.by_step.get(&step)?))).collect()
    }
}
