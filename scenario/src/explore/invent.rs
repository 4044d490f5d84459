//! Inventing a story as it is played: run to some point, do something to a host, and so on.

use std::num::NonZeroUsize;
use std::time::Duration;

use pyrite_api_spec::admin::{Redirect, Span, Timing, When};
use pyrite_api_spec::{Gather, Microversion};
use pyrite_operator::crd::HostState;
use pyrite_operator::seam::Object;
use serde_json::{Value, json};

use super::ahead::{requests_ahead, state_of, states_ahead};
use super::dice::Dice;
use super::themes::{Density, Theme};
use super::user_actions::UserAction;
use super::wider::{OWN_SHARD, unusual_server};
use super::{Recorder, RunResult, faults};
use crate::check::View;
use crate::file::{HostName, Image, IronicRequest, NewHost, Scenario, Settle, Step};
use crate::promises::terms::{DETACHED, PAUSED, SHARD, is_annotated};

/// The faultiness of a long run whose faults overlap.
const STORM: usize = 100;
/// How many more rounds a dense run has.
const DENSE_ROUNDS: usize = 4;

pub(super) struct Inventor<'a> {
    pub dice: &'a mut Dice,
    pub run: Recorder,
    /// How many have been made.
    pub subscriptions: usize,
    themes: Vec<Theme>,
    timing: Timing,
    hosts: Vec<HostName>,
    /// The chance, in percent, of a fault in each round.
    faultiness: usize,
}

pub fn run(dice: &mut Dice, density: Density) -> RunResult {
    let mut scenario =
        Scenario { seed: if dice.percent(20) { 0 } else { dice.order() }, ..Scenario::default() };
    let timing = dice.weighted([(6, Timing::Realistic), (2, Timing::Fast), (1, Timing::Instant)]);
    scenario.ironic.timing = Some(timing);
    scenario.ironic.max_version = dice.percent(35).then_some(Microversion::new(109));
    scenario.ironic.fast_track = dice.percent(10).then_some(false);
    let mirror = Redirect {
        from: "http://images.test/os-1.qcow2".into(),
        to: "http://mirror.test/os.qcow2".into(),
    };
    scenario.ironic.image_redirects = dice.percent(3).then(|| vec![mirror]);
    let count = dice.weighted([(75, 1), (17, 2), (5, 3), (2, 4), (1, 5)]);
    scenario.operator.provisioning_limit =
        NonZeroUsize::new(dice.below(count).max(usize::from(count == 2)));
    scenario.operator.max_provisioning_retries = dice.percent(20).then_some(1);

    let hosts = (0..count).map(|index| HostName(format!("worker-{index}"))).collect();
    let faultiness = dice.weighted([(6, 0), (6, 25), (6, 50), (4, 80), (3, STORM)]);
    let themes = Theme::draw(dice, density);
    scenario.operator.build_preprov_image = themes.contains(&Theme::AgentImages);
    scenario.operator.agent_images = scenario.operator.build_preprov_image;
    scenario.operator.shard = themes.contains(&Theme::Shards).then(|| OWN_SHARD.into());
    scenario.operator.host_claims = themes.contains(&Theme::Claims);
    let run = Recorder::new(scenario)?;
    let mut inventor = Inventor { run, dice, subscriptions: 0, themes, timing, hosts, faultiness };
    inventor.tell(if density == Density::Dense { DENSE_ROUNDS } else { 0 })?;
    inventor.run.finish()
}

impl Inventor<'_> {
    fn tell(&mut self, more_rounds: usize) -> RunResult<()> {
        if self.dice.percent(3) {
            // A node of another client, named as if it were ours.
            let body = Some(json!({"name": "default~stranger", "driver": "fake-hardware"}));
            self.run.take(Step::Request(IronicRequest {
                method: "POST".into(),
                path: "/v1/nodes".into(),
                body,
                may_fail: false,
            }))?;
        }
        for host in self.hosts.clone() {
            self.perform(&host, UserAction::Create)?;
            for action in self.themes.clone().into_iter().flat_map(Theme::opening) {
                if self.dice.percent(70) {
                    self.perform(&host, *action)?;
                }
            }
        }
        // Some features only come into play on a provisioned host.
        if let Some(host) = self.hosts.first().filter(|_| !self.themes.is_empty())
            && self.dice.percent(40)
        {
            self.run.take(faults::until_host(host, HostState::Provisioned))?;
        }
        let rounds =
            if self.faultiness == STORM { 3 + self.dice.below(6) } else { 1 + self.dice.below(4) };
        for _ in 0..rounds + more_rounds {
            let Some(host) = self.dice.among(&self.hosts).cloned() else { break };
            self.run_on(&host)?;
            if self.dice.percent(self.faultiness / 2) {
                faults::upset(self.dice).into_iter().try_for_each(|step| self.run.take(step))?;
            }
            // User actions in quick succession reach the operator as one change.
            for _ in 0..self.dice.weighted([(1, 0), (6, 1), (3, 2), (1, 3)]) {
                let themed = self.theme(65).filter(|_| self.host(&host).is_some());
                match themed.and_then(|theme| self.dice.among(theme.actions())) {
                    Some(actions) => {
                        actions.iter().try_for_each(|action| self.perform(&host, *action))?
                    }
                    None => {
                        let action = self.choose(&host);
                        self.perform(&host, action)?;
                    }
                }
            }
        }
        // The last faults get to act before they are ended.
        if self.dice.percent(60) { self.run.take(Step::Settle(Settle::default())) } else { Ok(()) }
    }

    /// Lets the system run to some point that this host has ahead of it.
    fn run_on(&mut self, name: &HostName) -> RunResult<()> {
        if let Some(&state) = self.theme(50).and_then(|theme| self.dice.among(theme.states())) {
            if self.dice.percent(self.faultiness / 2) {
                let when = When { state: Some(state), ..When::default() };
                self.run.take(faults::failure(self.dice, when))?;
            }
            if self.dice.percent(60) {
                return self.run.take(faults::until_node(name, state));
            }
        }
        if self.dice.percent(self.faultiness) {
            let plain = self.host(name).map_or(&[][..], |host| requests_ahead(&host));
            let likely =
                self.theme(60).map(Theme::requests).filter(|it| !it.is_empty()).unwrap_or(plain);
            for _ in 0..if self.faultiness == STORM { 3 } else { 1 } {
                self.run.take(faults::trap(self.dice, self.timing, likely))?;
            }
            if self.dice.percent(60) {
                self.run.take(faults::until_trapped())?;
                return Ok(());
            }
        }
        let (states, node_states) =
            self.host(name).map_or((&[][..], &[][..]), |host| states_ahead(&host));
        let step = match self.dice.below(20) {
            0 => return Ok(()),
            1 | 2 => Some(Step::Advance(Span(Duration::from_millis(
                self.dice.pick([1, 100, 3_000, 60_000, 400_000]),
            )))),
            3..=9 => self.dice.among(states).map(|state| faults::until_host(name, *state)),
            10..=14 => self.dice.among(node_states).map(|state| faults::until_node(name, *state)),
            _ => None,
        };
        self.run.take(step.unwrap_or(Step::Settle(Settle::default())))
    }

    fn choose(&mut self, name: &HostName) -> UserAction {
        let Some(host) = self.host(name) else { return UserAction::Create };
        let has = |annotation| usize::from(is_annotated(&host, annotation));
        let (paused, detached, image) =
            (has(PAUSED), has(DETACHED), usize::from(!host["spec"]["image"].is_null()));
        self.dice.weighted([
            (5 - 3 * image, UserAction::SetImage),
            (2 * image, UserAction::ClearImage),
            (2, UserAction::Power),
            (2 * (1 - paused), UserAction::Pause),
            (14 * paused, UserAction::Unpause),
            (3 - 2 * detached, UserAction::Detach),
            (3, UserAction::Force),
            (1, UserAction::DelayDeletion),
            (8 * detached, UserAction::Attach),
            (4 + 3 * detached, UserAction::Delete),
        ])
    }

    /// One of the run's themes, with this chance in percent.
    fn theme(&mut self, chance: usize) -> Option<Theme> {
        self.dice.among(&self.themes).copied().filter(|_| self.dice.percent(chance))
    }

    fn perform(&mut self, name: &HostName, action: UserAction) -> RunResult<()> {
        match action {
            UserAction::RunOn => return self.run_on(name),
            UserAction::Settle => return self.run.take(Step::Settle(Settle::default())),
            _ => {}
        }
        let before = self.host(name);
        let (state, taken) = (before.as_deref().map(state_of), self.run.scenario.steps.len());
        let steps = self.steps_of(action, name, &before.unwrap_or_default());
        steps.into_iter().try_for_each(|step| self.run.attempt(step))?;
        if self.run.scenario.steps.len() > taken {
            self.run.coverage.note_action(state, action);
        }
        Ok(())
    }

    pub(super) fn new_host(&mut self, name: &HostName) -> Step {
        let oddities = [
            (7, "automatedCleaningMode", json!("disabled")),
            (10, "inspectionMode", json!("disabled")),
            (6, "externallyProvisioned", json!(true)),
            (3, "online", json!(false)),
            (3, "bmc", Value::Null),
        ];
        let spec = oddities.into_iter().filter(|(chance, ..)| self.dice.percent(*chance));
        let spec = spec.map(|(_, field, value)| (field.to_owned(), value)).gather();
        // The same server keeps its kind of BMC when its host is made again.
        let kind =
            (self.run.scenario.seed as usize).wrapping_add(name.0.bytes().map(usize::from).sum());
        let virtual_media = kind % 5 == 1;
        let is_first = self.run.player.system().judge.record(&name.key()).is_none();
        Step::Host(NewHost {
            name: name.clone(),
            image: Image::Any(self.dice.percent(92)),
            labels: self
                .run
                .scenario
                .operator
                .shard
                .iter()
                .map(|it| (SHARD.into(), it.clone()))
                .gather(),
            server: unusual_server(kind)
                .filter(|_| is_first && self.themes.contains(&Theme::Disks)),
            virtual_media,
            spec,
            ..NewHost::default()
        })
    }

    fn host(&self, name: &HostName) -> Option<Object> {
        self.run.player.system().presently().host(name)
    }
}
