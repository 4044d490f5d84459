//! The arithmetic of a rollout: how large each set should be next.

use super::census::Census;
use crate::crd::StrategyType;
use crate::validate::Goal;

/// A set's size, and the Machines that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub replicas: usize,
    pub census: Census,
}

/// How far a set can shrink before it loses Machines of the next sort.
type Level = fn(&Census) -> usize;

/// First what is not running, then the rest: the order of a set that is draining.
const DRAIN: [Level; 2] = [|it| it.ready, |_| 0];
/// Machines that are missing, marked, not running, and the rest: the order of any other set.
const TRIM: [Level; 4] = [|it| it.alive, |it| it.alive - it.marked, |it| it.ready_unmarked, |_| 0];

/// `sets` are in the order of their revisions, so the last is the current one.
pub fn resize(goal: &Goal, sets: &mut [Share]) {
    let Some((current, old)) = sets.split_last_mut() else { return };
    current.replicas = current.replicas.min(goal.replicas);
    if goal.strategy == StrategyType::OnDelete {
        old.iter_mut().for_each(|set| set.replicas = set.replicas.min(set.census.alive));
    }
    let ceiling = if goal.is_rolling() {
        let spare = (total(old) + ready_after_trim(current)).saturating_sub(goal.floor());
        shed(old, spare, &DRAIN);
        goal.replicas.saturating_add(goal.surge)
    } else {
        // A paused rollout keeps the surge that it has.
        let is_midway = goal.replicas > 0 && sets.iter().filter(|it| it.replicas > 0).count() > 1;
        let kept = goal.replicas.saturating_add(if is_midway { goal.surge } else { 0 });
        shed(sets, total(sets).saturating_sub(kept), &TRIM);
        goal.replicas
    };

    let Some((current, old)) = sets.split_last_mut() else { return };
    let occupied = old.iter().map(|set| set.replicas.max(set.census.present)).sum();
    current.replicas = current.replicas.max(ceiling.saturating_sub(occupied).min(goal.replicas));
}

fn total(sets: &[Share]) -> usize {
    sets.iter().map(|set| set.replicas).sum()
}

fn ready_after_trim(&Share { replicas, census }: &Share) -> usize {
    let marked_that_stay = replicas.saturating_sub(census.alive - census.marked);
    census.ready_unmarked.min(replicas) + marked_that_stay.min(census.ready - census.ready_unmarked)
}

fn shed(sets: &mut [Share], mut count: usize, levels: &[Level]) {
    for level in levels {
        for set in sets.iter_mut() {
            let cut = count.min(set.replicas.saturating_sub(level(&set.census)));
            set.replicas -= cut;
            count -= cut;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its size, and how many of its Machines are present, not deleted, and running.
    fn set([replicas, present, alive, ready]: [usize; 4]) -> Share {
        Share {
            replicas,
            census: Census { present, alive, ready, marked: 0, ready_unmarked: ready },
        }
    }

    fn rolling(replicas: usize, surge: usize, unavailable: usize) -> Goal {
        let (strategy, selector) = (StrategyType::RollingUpdate, Default::default());
        Goal {
            replicas,
            surge,
            unavailable,
            strategy,
            selector,
            is_paused: false,
            history_limit: 0,
        }
    }

    #[track_caller]
    fn assert_sizes<const N: usize>(goal: &Goal, sets: [[usize; 4]; N], expected: [usize; N]) {
        let mut sets = sets.map(set);
        resize(goal, &mut sets);
        assert_eq!(sets.map(|set| set.replicas), expected);
    }

    #[test]
    fn a_surge_comes_first_and_waits_for_deleted_machines_to_go() {
        let goal = rolling(3, 1, 0);
        assert_sizes(&goal, [[3, 3, 3, 3], [0, 0, 0, 0]], [3, 1]);
        assert_sizes(&goal, [[3, 3, 3, 3], [1, 1, 1, 0]], [3, 1]);
        assert_sizes(&goal, [[3, 3, 3, 3], [1, 1, 1, 1]], [2, 1]);
        assert_sizes(&goal, [[2, 3, 2, 2], [1, 1, 1, 1]], [2, 1]);
        assert_sizes(&goal, [[2, 2, 2, 2], [1, 1, 1, 1]], [2, 2]);
    }

    #[test]
    fn a_template_that_never_ran_goes_before_an_older_one_that_does() {
        assert_sizes(&rolling(3, 1, 0), [[3, 3, 3, 3], [1, 1, 1, 0], [0, 0, 0, 0]], [3, 0, 0]);
    }

    #[test]
    fn without_a_surge_only_the_unavailable_are_taken_down() {
        assert_sizes(&rolling(4, 0, 2), [[4, 4, 4, 4], [0, 0, 0, 0]], [2, 0]);
        assert_sizes(&rolling(4, 0, 2), [[2, 2, 2, 2], [2, 2, 2, 0]], [2, 2]);
    }

    #[test]
    fn on_delete_replaces_only_what_has_gone() {
        let goal = Goal { strategy: StrategyType::OnDelete, ..rolling(3, 0, 0) };
        assert_sizes(&goal, [[3, 3, 3, 3], [0, 0, 0, 0]], [3, 0]);
        assert_sizes(&goal, [[3, 3, 2, 2], [0, 0, 0, 0]], [2, 0]);
        assert_sizes(&goal, [[2, 2, 2, 2], [0, 0, 0, 0]], [2, 1]);
        // A surge that is left over from a rolling update.
        assert_sizes(&goal, [[3, 3, 3, 3], [1, 1, 1, 0]], [3, 0]);
    }

    #[test]
    fn a_paused_rollout_stands_still_but_scales() {
        let paused = |replicas| Goal { is_paused: true, ..rolling(replicas, 1, 0) };
        let midway = [[3, 3, 3, 3], [1, 1, 1, 1]];
        assert_sizes(&paused(3), midway, [3, 1]);
        assert_sizes(&paused(5), midway, [3, 2]);
        assert_sizes(&paused(2), midway, [2, 1]);
        assert_sizes(&paused(0), midway, [0, 0]);
    }
}
