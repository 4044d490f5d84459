//! Inventing the story of a pool: a few hosts, a deployment or a set, and a user who keeps changing it.

use std::time::Duration;

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::{Span, Timing};
use pyrite_operator::crd::HostState;
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::{Value, json};

use super::dice::Dice;
use super::user_actions::{annotate, delete, patch};
use super::{Recorder, RunResult, faults};
use crate::file::{CheckKeys, HostName, NewHost, Patch, RequestKind as Is, Scenario, Settle, Step};
use crate::manifests::sample_image;
use crate::promises::terms::{DELETE_MACHINE, DETACHED, DISABLE_CREATE, LINK, PAUSED};

const POOL: &str = "pool";
/// A host without a BMC, and the Machine that may be linked to it.
const FOUND: &str = "found";
const LIKELY_REQUESTS: &[Is] = &[
    Is::WritePool,
    Is::WritePool,
    Is::WritePool,
    Is::WritePool,
    Is::EditHost,
    Is::ReadObject,
    Is::ReadHost,
];

#[derive(Clone, Copy)]
enum UserAction {
    Scale,
    ChangeTemplate,
    ChangeStrategy,
    Hold,
    DeleteMachine,
    MarkMachine,
    AddMachine,
    DeletePool,
    AddHost,
    DeleteHost,
    AnnotateHost,
    AddBmc,
}

struct Keeper<'a> {
    dice: &'a mut Dice,
    run: Recorder,
    kind: Kind,
    timing: Timing,
    hosts: usize,
    /// The chance, in percent, of a fault in each round.
    faultiness: usize,
}

pub fn run(dice: &mut Dice) -> RunResult {
    let mut scenario = Scenario { seed: dice.order(), ..Scenario::default() };
    let timing = dice.weighted([(1, Timing::Realistic), (3, Timing::Fast), (6, Timing::Instant)]);
    scenario.ironic.timing = Some(timing);
    scenario.operator.machines = true;
    scenario.operator.max_provisioning_retries = dice.percent(50).then_some(1);
    let kind = dice.weighted([(7, Kind::MACHINE_DEPLOYMENT), (1, Kind::MACHINE_SET)]);
    let faultiness = dice.pick([0, 30, 60, 90]);
    let mut keeper =
        Keeper { run: Recorder::new(scenario)?, dice, kind, timing, hosts: 0, faultiness };
    keeper.open()?;
    for _ in 0..1 + keeper.dice.below(4) {
        keeper.run_on()?;
        // User actions in quick succession reach the operator as one change, or in another order.
        for _ in 0..keeper.dice.weighted([(5, 1), (4, 2), (1, 3)]) {
            let action = keeper.choose();
            keeper.step_of(action).map_or(Ok(()), |step| keeper.run.attempt(step))?;
        }
    }
    keeper.run_on()?;
    keeper.run.finish()
}

pub(super) fn manifest(kind: Kind, name: &str, mut fields: Value) -> Value {
    json_patch::merge(&mut fields, &json!({"kind": kind.name, "metadata": {"name": name}}));
    fields
}

pub(super) fn edit(kind: Kind, name: &str, fields: Value) -> Step {
    Step::Patch(Patch::of(None, manifest(kind, name, fields)))
}

impl Keeper<'_> {
    fn open(&mut self) -> RunResult<()> {
        if self.dice.percent(15) {
            self.add_unmanaged_host()?;
        }
        let replicas = self.dice.weighted([(6, 1), (3, 2), (1, 3)]);
        for _ in 0..replicas + self.dice.weighted([(3, 0), (6, 1), (1, 2)]) {
            let host = self.new_host();
            self.run.take(host)?;
        }
        let mut spec =
            json!({"replicas": replicas, "template": {"spec": {"image": sample_image(1)}}});
        if self.kind == Kind::MACHINE_DEPLOYMENT && self.dice.percent(70) {
            spec["strategy"] = self.strategy();
        }
        if self.kind == Kind::MACHINE_DEPLOYMENT && self.dice.percent(25) {
            spec["revisionHistoryLimit"] = self.dice.below(2).into();
        }
        self.run.take(Step::Apply(manifest(self.kind, POOL, json!({"spec": spec}))))?;
        if self.dice.percent(65) { self.run.take(Step::Settle(Settle::default())) } else { Ok(()) }
    }

    fn add_unmanaged_host(&mut self) -> RunResult<()> {
        let is_linked = self.dice.percent(70);
        let mut spec = json!({"bmc": null, "online": self.dice.percent(40)});
        if is_linked {
            spec["consumerRef"] = json!({"apiVersion": Kind::MACHINE.api_version, "kind": Kind::MACHINE.name, "name": FOUND});
        }
        let (name, spec) = (HostName(FOUND.into()), spec.as_object().cloned().unwrap_or_default());
        self.run.take(Step::Host(NewHost { name: name.clone(), spec, ..NewHost::default() }))?;
        self.run.take(faults::until_host(&name, HostState::Unmanaged))?;
        let annotations = json!({LINK: name.key().to_string()});
        let fields =
            json!({"metadata": {"annotations": annotations}, "spec": {"image": sample_image(1)}});
        self.run.take(Step::Apply(manifest(Kind::MACHINE, FOUND, fields)))
    }

    /// Most hosts skip the work that no Machine can tell from any other.
    fn new_host(&mut self) -> Step {
        let shortcuts = [(90, "inspectionMode"), (80, "automatedCleaningMode")];
        let spec = shortcuts.into_iter().filter(|(chance, _)| self.dice.percent(*chance));
        let spec = spec.map(|(_, field)| (field.to_owned(), "disabled".into())).gather();
        self.hosts += 1;
        let name = HostName(format!("worker-{}", self.hosts - 1));
        Step::Host(NewHost { name, spec, ..NewHost::default() })
    }

    fn strategy(&mut self) -> Value {
        if self.dice.percent(40) {
            return json!({"type": "OnDelete"});
        }
        let mut bound =
            || self.dice.pick([json!(0), json!(0), json!(1), json!(1), json!(2), json!("50%")]);
        json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": bound(), "maxUnavailable": bound()}})
    }

    fn run_on(&mut self) -> RunResult<()> {
        if self.dice.percent(self.faultiness / 2) {
            faults::upset(self.dice).into_iter().try_for_each(|step| self.run.take(step))?;
        }
        if self.dice.percent(self.faultiness) {
            self.run.take(faults::trap(self.dice, self.timing, LIKELY_REQUESTS))?;
            if self.dice.percent(70) {
                return self.run.take(faults::until_trapped());
            }
        }
        let step = match self.dice.below(10) {
            0 => Step::Advance(Span(Duration::from_millis(self.dice.pick([1, 100, 3_000])))),
            1..=4 => {
                let phase = self.dice.pick(["Pending", "Provisioning", "Provisioning", "Deleting"]);
                let has = Some(json!({"status": {"phase": phase}}));
                faults::until(CheckKeys {
                    kind: Some(Kind::MACHINE.name.into()),
                    has,
                    ..CheckKeys::default()
                })
            }
            _ => Step::Settle(Settle::default()),
        };
        self.run.take(step)
    }

    fn choose(&mut self) -> UserAction {
        let is_deployment = usize::from(self.kind == Kind::MACHINE_DEPLOYMENT);
        let found = self.run.player.system().cluster.get(Kind::HOST, &HostName(FOUND.into()).key());
        let lacks_bmc = usize::from(found.is_some_and(|host| host["spec"]["bmc"].is_null()));
        self.dice.weighted([
            (8, UserAction::Scale),
            (2 + 12 * is_deployment, UserAction::ChangeTemplate),
            (6 * is_deployment, UserAction::ChangeStrategy),
            (3, UserAction::Hold),
            (8, UserAction::DeleteMachine),
            (3, UserAction::MarkMachine),
            (2, UserAction::AddMachine),
            (1, UserAction::DeletePool),
            (1, UserAction::AddHost),
            (2, UserAction::DeleteHost),
            (2, UserAction::AnnotateHost),
            (20 * lacks_bmc, UserAction::AddBmc),
        ])
    }

    /// `None` if there is nothing to do it to.
    fn step_of(&mut self, action: UserAction) -> Option<Step> {
        let cluster = &self.run.player.system().cluster;
        let pool =
            cluster.get(self.kind, &HostName(POOL.into()).key()).cloned().unwrap_or_default();
        let [machine, host] = [Kind::MACHINE, Kind::HOST].map(|kind| {
            self.dice.among(&cluster.list(kind).collect::<Vec<_>>()).map(|it| Object::clone(it))
        });
        let [machine_name, host_name] =
            [&machine, &host].map(|it| it.as_ref().map(|it| Key::of(it).name));
        let spec = match action {
            UserAction::Scale => {
                json!({"replicas": self.dice.weighted([(2, 0), (4, 1), (4, 2), (1, 3)])})
            }
            UserAction::ChangeTemplate => {
                let others = [1, 1, 2, 2, 3].map(sample_image).into_iter();
                let others: Vec<_> =
                    others.filter(|it| *it != pool["spec"]["template"]["spec"]["image"]).collect();
                json!({"template": {"spec": {"image": self.dice.among(&others)?}}})
            }
            UserAction::ChangeStrategy => json!({"strategy": self.strategy()}),
            UserAction::Hold if self.kind == Kind::MACHINE_DEPLOYMENT => {
                json!({"paused": pool["spec"]["paused"] != true})
            }
            UserAction::Hold => return Some(toggle(&pool, self.kind, DISABLE_CREATE)),
            UserAction::DeleteMachine => return Some(delete(Kind::MACHINE, machine_name?)),
            UserAction::MarkMachine => {
                return machine.map(|it| toggle(&it, Kind::MACHINE, DELETE_MACHINE));
            }
            UserAction::AddMachine => {
                // Its selector differs from the pool's, so the two do not take turns.
                let selector = json!({"matchLabels": {}});
                let spec = json!({"spec": {"hostSelector": selector, "image": sample_image(3)}});
                let name = format!("rival-{}", self.run.scenario.steps.len());
                return Some(Step::Apply(manifest(Kind::MACHINE, &name, spec)));
            }
            UserAction::DeletePool => return Some(delete(self.kind, POOL.into())),
            UserAction::AddHost => return Some(self.new_host()),
            UserAction::DeleteHost => return Some(delete(Kind::HOST, host_name?)),
            UserAction::AnnotateHost => {
                let name = self.dice.pick([PAUSED, DETACHED]);
                let value = host?["metadata"]["annotations"][name].is_null().then_some("");
                return Some(annotate(&HostName(host_name?), name, value));
            }
            UserAction::AddBmc => {
                let address = "redfish://found.test/redfish/v1/Systems/1";
                let bmc = json!({"address": address, "credentialsName": format!("{FOUND}-bmc")});
                return Some(patch(&HostName(FOUND.into()), json!({"bmc": bmc})));
            }
        };
        Some(edit(self.kind, POOL, json!({"spec": spec})))
    }
}

fn toggle(object: &Value, kind: Kind, annotation: &str) -> Step {
    let value = object["metadata"]["annotations"][annotation].is_null().then_some("true");
    edit(kind, &Key::of(object).name, json!({"metadata": {"annotations": {annotation: value}}}))
}
