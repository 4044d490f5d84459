//! Finding all the mistakes of a file. What is at fault is taken out, and its step is read again.

use pyrite_operator::seam::Kind;
use serde_json::{Value, json};

use super::validate::{DryRun, MOST_STEPS};
use crate::flow;
use crate::kinds::kind_named;
use pyrite_scenario_file::mistake::{Checked, Mistake, Sort};
use pyrite_scenario_file::shape::Shape;
use pyrite_scenario_file::yaml::{self, File};

const MOST_MISTAKES: usize = 30;

pub fn proofread(mut file: Value) -> Vec<Mistake> {
    let steps =
        file.get_mut("steps").filter(|it| it.is_array()).map(|it| std::mem::replace(it, json!([])));
    let steps: Vec<Value> =
        steps.and_then(|mut it| it.as_array_mut().map(std::mem::take)).unwrap_or_default();
    let Some(mut run) = DryRun::new(&steps).ok().filter(|_| steps.len() <= MOST_STEPS) else {
        return Vec::new();
    };
    let mut mistakes = mend(file, |head, _| {
        let File { ironic, operator, .. } = yaml::file(&flow(head)).map_err(|it| it.1)?;
        run.set_up(&ironic, &operator)
    });
    mistakes.iter_mut().for_each(|it| say_where(it, Shape::file(), 0));
    for (index, step) in steps.iter().enumerate() {
        let found = mend(step.clone(), |written, is_damaged| {
            if written.as_object().is_none_or(|keys| keys.len() != 1) {
                return Err(Mistake::new(
                    "a step is a dash and exactly one key, as in `- settle: {}`",
                ));
            }
            let step = yaml::step(&flow(written)).map_err(|it| it.1)?;
            run.step(&step, written, is_damaged)
        });
        run.note(step);
        for mistake in found {
            let mut mistake = mistake.within(index).within("steps");
            say_where(&mut mistake, Shape::file(), 0);
            if let Some(kind) = kind_of_manifest(step) {
                say_where(&mut mistake, Shape::of_kind(kind), 3);
            }
            mistakes.push(mistake);
        }
        if mistakes.len() >= MOST_MISTAKES {
            break;
        }
    }
    mistakes.truncate(MOST_MISTAKES);
    mistakes
}

/// `read` is told whether something has been taken out.
fn mend(mut value: Value, mut read: impl FnMut(&Value, bool) -> Checked) -> Vec<Mistake> {
    let mut found = Vec::new();
    while found.len() < MOST_MISTAKES
        && let Err(mistake) = read(&value, !found.is_empty())
    {
        if mistake.sort == Sort::Unfitting && !found.is_empty() {
            break;
        }
        let can_go_on = take_out(&mut value, &mistake.place()).is_some();
        found.push(mistake);
        if !can_go_on {
            break;
        }
    }
    found
}

/// An item of a list becomes the end of it, so that the others keep their numbers.
fn take_out(value: &mut Value, path: &[String]) -> Option<()> {
    match (value, path) {
        (Value::Object(fields), [key]) => fields.remove(key).map(drop),
        (Value::Object(fields), [key, rest @ ..]) => take_out(fields.get_mut(key)?, rest),
        (Value::Array(items), [index]) => {
            index.parse().ok().filter(|it| *it < items.len()).map(|it| items.truncate(it))
        }
        (Value::Array(items), [index, rest @ ..]) => {
            take_out(items.get_mut(index.parse::<usize>().ok()?)?, rest)
        }
        _ => None,
    }
}

fn kind_of_manifest(step: &Value) -> Option<Kind> {
    let manifest = step.get("apply").or(step.get("patch"))?;
    manifest["kind"].as_str().map_or(Some(Kind::HOST), kind_named)
}

/// `shape` is that of the value to which the first `depth` keys of the mistake's place lead.
fn say_where(mistake: &mut Mistake, shape: Shape, depth: usize) {
    let place = mistake.place();
    if mistake.sort == Sort::UnknownKey
        && let Some((key, parents)) = place.get(depth..).and_then(<[_]>::split_last)
        && let Some(home) = shape.home_of(key, parents)
    {
        mistake.problem = format!("`{key}` belongs {home}");
    }
}
