//! In process, the steps between two waits happen at one instant. From outside the operator runs
//! meanwhile, so they are arranged to come to the same thing.

use std::collections::BTreeSet;

use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};

use super::{Move, Op};
use crate::actions::Action;
use crate::promises::terms::PAUSED;

/// Adds rules first and removes them last, and pauses a host between two writes to it.
pub fn as_one_change(mut moves: Vec<Move>) -> Vec<Move> {
    let rank = |it: &Move| match it.op {
        Op::Rule(_) | Op::Declare(_) => Some(0),
        Op::Write(_) | Op::Never(_) => Some(1),
        Op::Unrule(_) => Some(2),
        _ => None,
    };
    let pauses_itself: BTreeSet<_> = (moves.iter().flat_map(host_writes))
        .filter(|(_, action)| {
            action.manifest().is_some_and(|it| it["metadata"]["annotations"].get(PAUSED).is_some())
        })
        .map(|(key, _)| key)
        .collect();
    let mut ordered = Vec::new();
    while !moves.is_empty() {
        let length = moves.iter().take_while(|it| rank(it).is_some()).count().max(1);
        let mut batch: Vec<_> = moves.drain(..length).collect();
        batch.sort_by_key(rank);
        let written: BTreeSet<_> = batch.iter().flat_map(host_writes).map(|(key, _)| key).collect();
        written.difference(&pauses_itself).for_each(|host| pause_between_writes(&mut batch, host));
        ordered.extend(batch);
    }
    ordered
}

fn pause_between_writes(batch: &mut Vec<Move>, host: &Key) {
    let writes = |it: &Move| host_writes(it).any(|(key, _)| key == *host);
    let (first, last) = (batch.iter().position(writes), batch.iter().rposition(writes));
    let Some((first, last)) = first.zip(last).filter(|(first, last)| first < last) else { return };
    for it in &mut batch[first..=last] {
        let Op::Write(actions) = &mut it.op else { continue };
        for action in actions.iter_mut().filter(|it| it.target() == (Kind::HOST, host.clone())) {
            if let Action::Create(_, manifest) | Action::Apply(_, manifest) = action {
                json_patch::merge(manifest, &pause(Some("")));
            }
        }
    }
    batch.insert(last + 1, Move { step: batch[last].step, op: Op::Release(host.clone()) });
    batch.insert(first, Move { step: batch[first].step, op: Op::Hold(host.clone()) });
}

/// The merge patch that pauses a host, or with `None` lets it go on.
pub fn pause(value: Option<&str>) -> Value {
    json!({"metadata": {"annotations": {PAUSED: value}}})
}

fn host_writes(it: &Move) -> impl Iterator<Item = (Key, &Action)> {
    let actions = if let Op::Write(actions) = &it.op { &actions[..] } else { &[] };
    actions.iter().filter_map(|action| match action.target() {
        (Kind::HOST, key) => Some((key, action)),
        _ => None,
    })
}
