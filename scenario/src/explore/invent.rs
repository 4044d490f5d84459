//! Inventing a story as it is played: run to some point, do something to a host, and so on.

use std::num::NonZeroUsize;
use std::time::Duration;

use pyrite_api_spec::admin::{Span, Timing};
use pyrite_api_spec::{Microversion, ProvisionState};
use pyrite_operator::crd::HostState;
use pyrite_operator::seam::Object;
use serde_json::{Value, json};

use super::dice::Dice;
use super::{Recorder, RunResult, faults};
use crate::check::View;
use crate::cluster::is_terminating;
use crate::file::{
    Annotate, HostName, IronicRequest, NewHost, ObjectName, Patch, RequestKind as Is, Scenario,
    Settle, Step,
};
use crate::manifests::sample_image;
use crate::play::terms::{self, DETACHED, PAUSED};

/// The faultiness of a long run whose faults overlap.
const STORM: usize = 100;

/// What a user does to a host.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Deed {
    Create,
    SetImage,
    ClearImage,
    Power,
    Pause,
    Unpause,
    Detach,
    Force,
    DelayDeletion,
    Attach,
    Delete,
}

struct Inventor<'a> {
    dice: &'a mut Dice,
    run: Recorder,
    timing: Timing,
    hosts: Vec<HostName>,
    /// The chance, in percent, of a fault in each round.
    faultiness: usize,
}

pub fn run(dice: &mut Dice) -> RunResult {
    let mut scenario =
        Scenario { seed: if dice.percent(20) { 0 } else { dice.order() }, ..Scenario::default() };
    let timing = dice.weighted([(6, Timing::Realistic), (2, Timing::Fast), (1, Timing::Instant)]);
    scenario.ironic.timing = Some(timing);
    scenario.ironic.max_version = dice.percent(35).then_some(Microversion::new(109));
    scenario.ironic.fast_track = dice.percent(10).then_some(false);
    let count = dice.weighted([(75, 1), (17, 2), (5, 3), (2, 4), (1, 5)]);
    scenario.operator.provisioning_limit =
        NonZeroUsize::new(dice.below(count).max(usize::from(count == 2)));
    scenario.operator.max_provisioning_retries = dice.percent(20).then_some(1);

    let hosts = (0..count).map(|index| HostName(format!("worker-{index}"))).collect();
    let faultiness = dice.weighted([(6, 0), (6, 25), (6, 50), (4, 80), (3, STORM)]);
    let mut inventor = Inventor { run: Recorder::new(scenario)?, dice, timing, hosts, faultiness };
    inventor.tell()?;
    inventor.run.finish()
}

impl Inventor<'_> {
    fn tell(&mut self) -> RunResult<()> {
        if self.dice.percent(3) {
            // A node of another client, named as if it were ours.
            let body = Some(json!({"name": "default~stranger", "driver": "fake-hardware"}));
            self.run.take(Step::Request(IronicRequest {
                method: "POST".into(),
                path: "/v1/nodes".into(),
                body,
            }))?;
        }
        for host in self.hosts.clone() {
            self.perform(&host, Deed::Create)?;
        }
        let rounds =
            if self.faultiness == STORM { 3 + self.dice.below(6) } else { 1 + self.dice.below(4) };
        for _ in 0..rounds {
            let Some(host) = self.dice.among(&self.hosts).cloned() else { break };
            self.run_on(&host)?;
            if self.dice.percent(self.faultiness / 2) {
                faults::upset(self.dice).into_iter().try_for_each(|step| self.run.take(step))?;
            }
            // Deeds in quick succession reach the operator as one change.
            for _ in 0..self.dice.weighted([(1, 0), (6, 1), (3, 2), (1, 3)]) {
                let deed = self.choose(&host);
                self.perform(&host, deed)?;
            }
        }
        // The last faults get to act before they are ended.
        if self.dice.percent(60) { self.run.take(Step::Settle(Settle::default())) } else { Ok(()) }
    }

    /// Lets the system run to some point that this host has ahead of it.
    fn run_on(&mut self, name: &HostName) -> RunResult<()> {
        if self.dice.percent(self.faultiness) {
            let likely = self.host(name).map_or(&[][..], |host| requests_ahead(&host));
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

    fn choose(&mut self, name: &HostName) -> Deed {
        let Some(host) = self.host(name) else { return Deed::Create };
        let has = |annotation| usize::from(!host["metadata"]["annotations"][annotation].is_null());
        let (paused, detached, image) =
            (has(PAUSED), has(DETACHED), usize::from(!host["spec"]["image"].is_null()));
        self.dice.weighted([
            (5 - 3 * image, Deed::SetImage),
            (2 * image, Deed::ClearImage),
            (2, Deed::Power),
            (2 * (1 - paused), Deed::Pause),
            (14 * paused, Deed::Unpause),
            (3 - 2 * detached, Deed::Detach),
            (3, Deed::Force),
            (1, Deed::DelayDeletion),
            (8 * detached, Deed::Attach),
            (4 + 3 * detached, Deed::Delete),
        ])
    }

    fn perform(&mut self, name: &HostName, deed: Deed) -> RunResult<()> {
        let before = self.host(name);
        let host = || Some(name.clone());
        let patch = |spec: Value| {
            Step::Patch(Patch {
                host: host(),
                manifest: [("spec".to_owned(), spec)].into_iter().collect(),
            })
        };
        let annotate = |key: &str, value: Option<&str>| {
            Step::Annotate(Annotate {
                host: name.clone(),
                with: [(key.to_owned(), value.map(str::to_owned))].into(),
            })
        };
        let step = match deed {
            Deed::Create => self.new_host(name),
            Deed::SetImage => patch(json!({"image": sample_image(self.dice.pick([1, 2, 2]))})),
            Deed::ClearImage => patch(json!({"image": null})),
            Deed::Power => patch(
                json!({"online": before.as_ref().is_some_and(|host| host["spec"]["online"] != true)}),
            ),
            Deed::Pause => annotate(PAUSED, Some("")),
            Deed::Unpause => annotate(PAUSED, None),
            Deed::Detach => annotate(DETACHED, Some(self.dice.pick(["", "", "true"]))),
            Deed::Force => annotate(DETACHED, Some(r#"{"force":true}"#)),
            Deed::DelayDeletion => annotate(
                DETACHED,
                Some(self.dice.pick([
                    r#"{"deleteAction":"delay"}"#,
                    r#"{"deleteAction":"delay","force":true}"#,
                ])),
            ),
            Deed::Attach => annotate(DETACHED, None),
            Deed::Delete => Step::Delete(ObjectName { host: host(), ..ObjectName::default() }),
        };
        self.run.coverage.note_deed(before.as_deref().map(state_of), deed);
        self.run.attempt(step)
    }

    fn new_host(&mut self, name: &HostName) -> Step {
        let oddities = [
            (7, "automatedCleaningMode", json!("disabled")),
            (10, "inspectionMode", json!("disabled")),
            (6, "externallyProvisioned", json!(true)),
            (3, "online", json!(false)),
            (3, "bmc", Value::Null),
        ];
        let spec = oddities.into_iter().filter(|(chance, ..)| self.dice.percent(*chance));
        let spec = spec.map(|(_, field, value)| (field.to_owned(), value)).collect();
        // The same server keeps its kind of BMC when its host is made again.
        let virtual_media =
            (self.run.scenario.seed as usize + name.0.bytes().map(usize::from).sum::<usize>()) % 5
                == 1;
        Step::Host(NewHost {
            name: name.clone(),
            image: self.dice.percent(92),
            virtual_media,
            spec,
            ..NewHost::default()
        })
    }

    fn host(&self, name: &HostName) -> Option<Object> {
        self.run.player.system.presently().host(name)
    }
}

fn state_of(host: &Value) -> HostState {
    terms::state(host).parse().unwrap_or_default()
}

/// Which part of its life a host is heading for. A wrong guess only lets the run go quiet.
#[derive(Clone, Copy)]
enum Heading {
    Up,
    Down,
    Away,
    Round,
}

fn heading(host: &Value) -> Heading {
    let settled = matches!(
        state_of(host),
        HostState::Provisioned | HostState::Deprovisioning | HostState::ExternallyProvisioned
    );
    match () {
        () if !host["metadata"]["annotations"][DETACHED].is_null() => Heading::Away,
        () if is_terminating(host) => Heading::Down,
        () if settled => Heading::Round,
        () => Heading::Up,
    }
}

fn states_ahead(host: &Value) -> (&'static [HostState], &'static [ProvisionState]) {
    use {HostState as H, ProvisionState as N};
    match heading(host) {
        Heading::Up => (
            &[
                H::Registering,
                H::Inspecting,
                H::Preparing,
                H::Available,
                H::Provisioning,
                H::Provisioned,
                H::Provisioned,
            ],
            &[
                N::Verifying,
                N::Inspecting,
                N::InspectWait,
                N::Cleaning,
                N::CleanWait,
                N::Deploying,
                N::DeployWait,
                N::DeployWait,
                N::Active,
            ],
        ),
        Heading::Down => (
            &[H::Deprovisioning, H::PoweringOffBeforeDelete, H::Deleting],
            &[N::Deleting, N::Cleaning, N::CleanWait],
        ),
        Heading::Away => (&[H::Deleting], &[N::DeployFailed, N::CleanWait, N::CleanFailed]),
        Heading::Round => (
            &[H::Deprovisioning, H::Available, H::Provisioning],
            &[N::Deleting, N::CleanWait, N::Adopting, N::DeployWait],
        ),
    }
}

fn requests_ahead(host: &Value) -> &'static [Is] {
    match heading(host) {
        Heading::Up => &[
            Is::StoreStatus,
            Is::StoreStatus,
            Is::EditHost,
            Is::WriteSecret,
            Is::WriteHardwareData,
            Is::CreateEvent,
            Is::CreateNode,
            Is::CreateNode,
            Is::CreatePort,
            Is::PatchNode,
            Is::Manage,
            Is::Inspect,
            Is::Provide,
            Is::Active,
            Is::Active,
            Is::ReadHost,
        ],
        Heading::Down => &[
            Is::StoreStatus,
            Is::EditHost,
            Is::WriteSecret,
            Is::WriteHardwareData,
            Is::Deleted,
            Is::Abort,
            Is::Power,
            Is::DeleteNode,
        ],
        Heading::Away => &[
            Is::StoreStatus,
            Is::Abort,
            Is::Abort,
            Is::Deleted,
            Is::Maintenance,
            Is::DeleteNode,
            Is::ReadHost,
        ],
        Heading::Round => &[
            Is::StoreStatus,
            Is::Deleted,
            Is::Power,
            Is::Adopt,
            Is::Adopt,
            Is::CreateNode,
            Is::ReadHost,
        ],
    }
}
