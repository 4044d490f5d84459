//! What a sweep puts at a point, and in which order.

use std::sync::Arc;
use std::time::Duration;

use pyrite_api_spec::admin::{Database, Restart, Rule, Span, Then, When};
use serde_json::{Value, json};

use super::trial::{Place, Played, Point, Trial, softened};
use crate::explore::faults::{until_node, until_trapped};
use crate::file::{
    Annotate, Fault, HostName, ObjectName, Patch, PutBack, Scenario, Settle, Step, Trap, Victim,
    WatchAction,
};
use crate::manifests::sample_image;
use crate::outside::Role;
use crate::promises::terms::{DETACHED, REBOOT};

pub const HOLD: &str = "sweep-hold";
const MOST_UPSETS: usize = 2;
/// What it adds to a rank that the point is a write to Ironic; that it is one to Kubernetes, of which
/// there are many; that it lies behind another upset; and that it has been swept without that one.
const AT_IRONIC: u32 = 1;
const AT_KUBERNETES: u32 = 2;
const BEHIND_ANOTHER: u32 = 3;
const KNOWN: u32 = 10;
/// Long enough for a new process to have moved on.
const LATE: Span = Span(Duration::from_secs(20));
const BRIEFLY: Span = Span(Duration::from_secs(1));

#[derive(Clone, Copy)]
enum Upset {
    /// The story ends with what a user does to the host.
    User(fn(&HostName) -> Vec<Step>),
    /// The story goes on after these.
    World(fn() -> Step),
    Fault(Fault),
    /// The program's cache stays as it is until it has nothing left to do.
    Stale,
    /// The story's next action comes before the write has landed.
    Hurry,
}

/// Each with its rank for an operator and, if it is tried there, for a controller. Lost databases
/// and deletions pay most, and single crashes least.
const UPSETS: &[(&str, u32, Option<u32>, Upset)] = &[
    ("delete", 0, Some(4), Upset::User(|host| vec![delete(host)])),
    ("detach-delete", 1, None, Upset::User(|host| vec![detach(host, Some("")), delete(host)])),
    ("lost-database", 1, Some(5), Upset::World(lose_database)),
    ("lost-database-delete", 1, None, Upset::User(|host| vec![lose_database(), delete(host)])),
    ("detach", 2, Some(5), Upset::User(|host| vec![detach(host, Some(""))])),
    ("attach", 2, None, Upset::User(|host| vec![detach(host, None)])),
    ("no-image", 2, None, Upset::User(|host| vec![spec(host, json!({"image": null}))])),
    ("new-image", 2, None, Upset::User(|host| vec![spec(host, json!({"image": sample_image(2)}))])),
    (
        "no-cleaning-delete",
        2,
        None,
        Upset::User(|host| {
            vec![spec(host, json!({"automatedCleaningMode": "disabled"})), delete(host)]
        }),
    ),
    (
        "forced-detach-delete",
        3,
        None,
        Upset::User(|host| vec![detach(host, Some(r#"{"force":true}"#)), delete(host)]),
    ),
    (
        "held-delete",
        3,
        None,
        Upset::User(|host| vec![detach(host, Some(r#"{"deleteAction":"delay"}"#)), delete(host)]),
    ),
    (
        "external",
        3,
        None,
        Upset::User(|host| vec![spec(host, json!({"externallyProvisioned": true}))]),
    ),
    ("offline", 3, None, Upset::User(|host| vec![spec(host, json!({"online": false}))])),
    ("reboot", 4, None, Upset::User(|host| vec![annotate(host, REBOOT, Some(""))])),
    (
        "moved",
        4,
        None,
        Upset::User(|host| vec![Step::PutBack(PutBack { host: host.clone(), with_status: true })]),
    ),
    ("ironic-restart", 4, None, Upset::World(|| Step::Restart(Restart::default()))),
    ("crash", 5, Some(2), Upset::World(|| Step::Crash(Victim::Operator))),
    ("hurry", 3, Some(0), Upset::Hurry),
    ("stale-cache", 2, Some(0), Upset::Stale),
    ("lost-reply", 2, Some(1), Upset::Fault(Fault::LoseReply)),
    ("late-after-failure", 3, Some(2), Upset::Fault(Fault::FailInFlight)),
    ("unavailable", 4, Some(2), Upset::Fault(Fault::Unavailable)),
    ("conflict", 4, Some(2), Upset::Fault(Fault::Conflict)),
    ("late-after-crash", 4, Some(2), Upset::Fault(Fault::CrashInFlight)),
    ("crash-after", 5, Some(1), Upset::Fault(Fault::CrashAfter)),
];

fn delete(host: &HostName) -> Step {
    Step::Delete(ObjectName { host: Some(host.clone()), ..ObjectName::default() })
}

fn annotate(host: &HostName, name: &str, value: Option<&str>) -> Step {
    let with = [(name.to_owned(), value.map(String::from))].into();
    Step::Annotate(Annotate { host: host.clone(), with })
}

fn detach(host: &HostName, options: Option<&str>) -> Step {
    annotate(host, DETACHED, options)
}

fn spec(host: &HostName, spec: Value) -> Step {
    Step::Patch(Patch::of(Some(host.clone()), json!({"spec": spec})))
}

fn lose_database() -> Step {
    Step::Restart(Restart { database: Database::Lose, ..Restart::default() })
}

fn settle() -> Step {
    Step::Settle(Settle::default())
}

fn passes_time(step: &Step) -> bool {
    matches!(step, Step::Wait(_) | Step::Settle(_) | Step::Advance(_))
}

/// An upset at a point of a run. There are many, so its story is written only when its turn comes.
pub struct Branch {
    played: Arc<Played>,
    point: usize,
    name: &'static str,
    upset: Upset,
}

/// The branches from one point, each with its rank.
pub fn at(played: &Arc<Played>, point: usize, role: Role, is_known: bool) -> Vec<(u32, Branch)> {
    let cost = match played.points[point].place {
        Place::Write { is_ironics: true, .. } => AT_IRONIC,
        Place::Write { .. } if role == Role::Operator => AT_KUBERNETES,
        _ => 0,
    };
    let cost = cost
        + if played.upsets.is_empty() { 0 } else { BEHIND_ANOTHER }
        + if is_known { KNOWN } else { 0 };
    let upsets = UPSETS.iter().filter(|_| played.upsets.len() < MOST_UPSETS);
    let branches = upsets.filter_map(|&(name, of_operator, of_controller, upset)| {
        let rank = if role == Role::Operator { of_operator } else { of_controller? };
        Some((rank + cost, Branch { played: Arc::clone(played), point, name, upset }))
    });
    branches.collect()
}

impl Branch {
    /// `None` if the upset makes no sense at the point.
    pub fn trial(&self) -> Option<Trial> {
        let Played { story, upsets, points, .. } = &*self.played;
        let (steps, upset_until) = self.upset.put(&points[self.point], &story.steps)?;
        let upsets = [&upsets[..], &[self.name]].concat();
        Some(Trial { story: Scenario { steps, ..story.clone() }, upsets, upset_until })
    }
}

impl Point {
    fn trap(&self, then: Fault, by: Option<Span>) -> Option<Step> {
        let Place::Write { request, object, skip, .. } = self.place else { return None };
        let (host, kind) = (self.host.clone(), object.map(|it| it.name.into()));
        Some(Step::Trap(Trap { request, host, kind, skip, then, by }))
    }

    /// The steps that stop a run here, in place of `step`, and those that let it go on.
    fn stop(&self, step: &Step) -> Option<(Vec<Step>, Vec<Step>)> {
        Some(match self.place {
            Place::Rest => (vec![softened(step)?], Vec::new()),
            Place::Write { .. } => {
                (vec![self.trap(Fault::Delay, Some(BRIEFLY))?, until_trapped()], Vec::new())
            }
            Place::Wait(state) => {
                let host = self.host.as_ref()?;
                let when =
                    When { node: Some(host.0.clone()), state: Some(state), ..When::default() };
                let then = Then { pause: true, ..Then::default() };
                let hold =
                    Step::Rule(Rule { name: Some(HOLD.into()), when, then, ..Rule::default() });
                (vec![hold, until_node(host, state)], vec![settle(), Step::Unrule(HOLD.into())])
            }
        })
    }
}

impl Upset {
    /// The story with this at the point, and the place of the first step after it.
    fn put(self, point: &Point, story: &[Step]) -> Option<(Vec<Step>, usize)> {
        let (before, after) = story.split_at(point.step);
        let mut steps: Vec<_> = before.iter().filter_map(softened).collect();
        let mut rest: Vec<_> = after.iter().filter_map(softened).collect();
        let (stop, go_on) = point.stop(after.first()?)?;
        let is_hold = |it: &Step| matches!(it, Step::Unrule(name) if name == HOLD);
        if !go_on.is_empty() && rest.iter().any(is_hold) {
            return None;
        }
        match self {
            Self::User(act) => {
                let host = point.host.as_ref().or(steps.iter().find_map(|step| match step {
                    Step::Host(host) => Some(&host.name),
                    _ => None,
                }));
                let acts = act(host?);
                // Only a host that is detached can be attached.
                let is_attach = acts == [detach(host?, None)];
                if is_attach && !point.signature.contains(DETACHED) {
                    return None;
                }
                // What the story says will never happen may now have been asked for.
                steps.retain(|step| !matches!(step, Step::Never(_)));
                steps.extend([stop, acts].concat());
                rest = vec![settle()];
            }
            Self::World(step) => steps.extend(stop.into_iter().chain([step()])),
            Self::Fault(fault) => {
                let is_late = matches!(fault, Fault::FailInFlight | Fault::CrashInFlight);
                steps.extend([point.trap(fault, is_late.then_some(LATE))?, until_trapped()]);
            }
            Self::Stale => {
                point.trap(Fault::Delay, None)?;
                let [stall, resume] = [WatchAction::Stall, WatchAction::Resume].map(Step::Watch);
                steps.extend(stop.into_iter().chain([stall, settle(), resume]));
            }
            Self::Hurry => {
                let next =
                    rest.iter().position(|it| !passes_time(it) && !matches!(it, Step::Never(_)))?;
                steps.extend([point.trap(Fault::Delay, Some(BRIEFLY))?, until_trapped()]);
                steps.extend(rest.drain(..next).filter(|it| !passes_time(it)));
            }
        }
        let until = steps.len();
        Some(([steps, go_on, rest].concat(), until))
    }
}
