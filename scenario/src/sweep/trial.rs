//! One run of a sweep, and the points that it passes.

use std::collections::BTreeMap;

use pyrite_api_spec::ProvisionState;
use pyrite_operator::seam::{Key, Kind};

use crate::bench::{Bench, Unusable};
use crate::file::{HostName, RequestKind, Scenario, Settle, Step};
use crate::play::{Moment, Player};
use crate::runner::{Cause, Stop};

pub struct Trial {
    pub story: Scenario,
    /// What has been put into it, and the first step after the last of those.
    pub upsets: Vec<&'static str>,
    pub upset_until: usize,
}

pub struct Played {
    /// The steps that were taken.
    pub story: Scenario,
    pub upsets: Vec<&'static str>,
    pub stop: Option<Stop>,
    pub misses: usize,
    pub points: Vec<Point>,
}

pub struct Point {
    /// The step in which it comes.
    pub step: usize,
    pub place: Place,
    pub host: Option<HostName>,
    /// Points that are alike in this are swept once.
    pub signature: String,
}

pub enum Place {
    /// The step is over, and all is quiet.
    Rest,
    Wait(ProvisionState),
    Write {
        request: RequestKind,
        object: Option<Kind>,
        /// How many such writes have come before it in the step.
        skip: u32,
        is_ironics: bool,
    },
}

/// An upset may rightly change a story's course, so its waits need not come true.
pub fn softened(step: &Step) -> Option<Step> {
    match step {
        Step::Wait(check) => Some(Step::Settle(Settle { until: Some(check.clone()) })),
        Step::Expect(_) => None,
        other => Some(other.clone()),
    }
}

impl Trial {
    /// As it is written, all of its checks must hold.
    pub fn own(story: Scenario) -> Self {
        Self { story, upsets: Vec::new(), upset_until: 0 }
    }

    /// The checks of a bundled story are about pyrite's way of doing things.
    pub fn bundled(mut story: Scenario) -> Self {
        let steps = story.steps.iter().filter(|step| !matches!(step, Step::Never(_)));
        story.steps = steps.filter_map(softened).collect();
        Self::own(story)
    }

    pub fn play(&self, bench: &Bench) -> Result<Played, Unusable> {
        let story = Scenario { steps: Vec::new(), lines: Vec::new(), ..self.story.clone() };
        let mut played = Played {
            story,
            upsets: self.upsets.clone(),
            stop: None,
            misses: 0,
            points: Vec::new(),
        };
        let take_all = |player: &mut Player| self.take_all(player, &mut played);
        played.stop = bench.with_player(&self.story, bench.pace(), take_all)?.0.err();
        bench.check_interruption().map(|()| played)
    }

    fn take_all(&self, player: &mut Player, played: &mut Played) -> Result<(), Stop> {
        // A `never` speaks of what follows a point in the story, which an upset may keep it from.
        let mut is_on_course = true;
        for (index, step) in self.story.steps.iter().enumerate() {
            if matches!(step, Step::Never(_)) && !is_on_course {
                continue;
            }
            played.story.steps.push(step.clone());
            match player.take(step) {
                // It may have lost its point, as a change to a host that is gone has.
                Err(stop) if stop.cause == Cause::Step && !self.upsets.is_empty() => {
                    played.story.steps.pop();
                    is_on_course = false;
                    continue;
                }
                taken => taken?,
            }
            played.misses = player.misses;
            is_on_course &= player.misses == 0;
            let points = points(player, step, played.story.steps.len() - 1);
            played.points.extend(points.into_iter().filter(|_| index >= self.upset_until));
        }
        player.finish()
    }
}

/// Those that the step has just passed.
fn points(player: &mut Player, step: &Step, index: usize) -> Vec<Point> {
    let system = player.system_mut();
    let moments = system.outside.as_mut().map(|it| std::mem::take(&mut it.moments));
    let (mut passed, mut alike, mut points) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for (moment, standing) in moments.unwrap_or_default() {
        let (place, host, what) = match moment {
            Moment::Write(label) if label.kind == RequestKind::CreateEvent => continue,
            Moment::Write(label) => {
                let object = label.object.filter(|_| label.kind == RequestKind::WriteObject);
                // A trap that names no host springs for any.
                let mut count = |host| {
                    let count = passed.entry((label.kind, object, host)).or_insert(0);
                    std::mem::replace(count, *count + 1)
                };
                let (of_any, is_ironics) = (count(None), label.object.is_none());
                let skip = label.host.clone().map_or(of_any, |host| count(Some(host)));
                (
                    Place::Write { request: label.kind, object, skip, is_ironics },
                    label.host,
                    format!("{} {object:?}", label.kind),
                )
            }
            Moment::Wait(host, state) => (Place::Wait(state), Some(host), state.to_string()),
        };
        let turn = alike.entry((what.clone(), host.clone(), standing.clone())).or_insert(0);
        // A node comes back to its wait state after each step, and a rule holds it at the first.
        *turn += u32::from(matches!(place, Place::Write { .. }));
        let (host, signature) =
            (host.as_ref().map(HostName::of), format!("{what} {turn} {standing}"));
        points.push(Point { step: index, place, host, signature });
    }
    if matches!(step, Step::Wait(_) | Step::Settle(_) | Step::Advance(_)) {
        points.extend(system.cluster.list(Kind::HOST).map(|host| {
            let key = Key::of(host);
            let (host, signature) =
                (Some(HostName::of(&key)), format!("rest {}", system.standing(&key)));
            Point { step: index, place: Place::Rest, host, signature }
        }));
    }
    points
}
