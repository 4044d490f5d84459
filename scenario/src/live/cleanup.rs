//! Putting back what a run has changed, however it ended and whether or not an operator helps.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::join_all;
use pyrite_api_spec::admin::{Settings, SettingsPatch};
use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::System;
use super::plan::Plan;
use super::record::Record;
use crate::actions::Action;
use crate::file::DEFAULT_NAMESPACE;
use crate::kinds::{NAMESPACE, PER_HOST};
use crate::kubernetes::Kubernetes;
use crate::names::node_name;
use crate::promises::terms::{DETACHED, FINALIZER, PAUSED};

/// How long the operator gets to let its hosts go, before that is done for it.
const OPERATOR_PATIENCE: Duration = Duration::from_secs(30);
/// A detach takes baremetal-operator up to three pauses of ten seconds.
const DETACH_PATIENCE: Duration = Duration::from_secs(35);
/// How long anything else may take to go.
const PATIENCE: Duration = Duration::from_secs(120);

/// What has been changed. Each is entered before the change, whose reply may be lost.
#[derive(Default)]
pub struct Cleanup {
    pub rules: Vec<String>,
    pub objects: BTreeSet<(Kind, Key)>,
    settings: Option<SettingsPatch>,
}

impl Cleanup {
    /// Creates the run's namespace, unless it is there.
    pub async fn open_namespace(&mut self, system: &System, plan: &Plan) -> Result<(), String> {
        let new = plan.new_namespace.as_ref().map(|name| (NAMESPACE, Key::new("", name)));
        let Some(new) = new.filter(|new| !self.objects.contains(new)) else { return Ok(()) };
        let metadata = json!({"name": new.1.name});
        let manifest = json!({"apiVersion": "v1", "kind": NAMESPACE.name, "metadata": metadata});
        let created = system.cluster.act(&Action::Create(NAMESPACE, manifest)).await;
        created.map_err(|error| format!("{error}; give --namespace one that exists"))?;
        self.objects.insert(new);
        Ok(())
    }

    /// Remembers the present value of each setting that `patch` changes.
    pub fn will_configure(&mut self, now: &Settings, patch: &SettingsPatch) -> Result<(), String> {
        fn restore(patch: &mut Value, now: &Value) {
            match patch.as_object_mut() {
                Some(fields) => fields.iter_mut().for_each(|(key, it)| restore(it, &now[key])),
                None => *patch = now.clone(),
            }
        }
        let mut undo = json!(patch);
        restore(&mut undo, &json!(now));
        self.settings = Some(serde_json::from_value(undo).map_err(|error| error.to_string())?);
        Ok(())
    }

    /// Tries every part, whatever becomes of the others. `Err` names what is left.
    pub async fn run(
        self,
        system: &System,
        plan: &Plan,
        record: &mut Record<'_>,
    ) -> Result<(), String> {
        let System { cluster, simulator } = system;
        let of_kind = |wanted: fn(Kind) -> bool| self.objects.iter().filter(move |it| wanted(it.0));
        let hosts: Vec<_> = of_kind(|kind| kind == Kind::HOST).map(|(_, key)| key).collect();
        let mut left = Vec::new();
        let mut note = |what: String, outcome: Result<(), String>| {
            left.extend(outcome.err().map(|why| format!("{what} ({why})")));
        };

        // Hosts are detached first, so that a node which a rule held starts nothing new.
        join_all(hosts.iter().map(|host| detach(cluster, host))).await;
        for rule in &self.rules {
            note(format!("the rule {rule}"), simulator.remove_rule(rule).await);
        }
        join_all(hosts.iter().map(|host| delete_once_detached(cluster, host))).await;
        let gone = join_all(hosts.iter().map(|host| cluster.until_gone(Kind::HOST, host)));
        let operator_helped = timeout(OPERATOR_PATIENCE, gone).await.is_ok();
        for host in &hosts {
            note(format!("the host {host}"), remove(cluster, Kind::HOST, host).await);
            note(format!("the node of {host}"), remove_node(system, host).await);
        }
        if let Some(settings) = &self.settings {
            note("the simulator's settings".into(), simulator.configure(settings).await);
        }

        let mut rest: Vec<_> = of_kind(|it| it != Kind::HOST && it != NAMESPACE).cloned().collect();
        rest.extend(hosts.iter().flat_map(|&host| PER_HOST.map(|kind| (kind, host.clone()))));
        if plan.new_namespace.is_none() {
            let namespace = plan.scope.namespace(DEFAULT_NAMESPACE);
            note("the events".into(), record.read_events(&namespace).await);
            rest.extend(record.events.iter().map(|event| (Kind::EVENT, Key::of(event))));
        }
        for group in [rest, of_kind(|kind| kind == NAMESPACE).cloned().collect()] {
            let outcomes =
                join_all(group.iter().map(|(kind, key)| remove(cluster, *kind, key))).await;
            for ((kind, key), outcome) in group.iter().zip(outcomes) {
                note(format!("the {} {}", kind.name, key.name), outcome);
            }
        }

        if !operator_helped {
            record.note(
                None,
                "the operator did not let its hosts go, so they were removed by force".into(),
            );
        }
        if left.is_empty() {
            return Ok(());
        }
        let seen = format!("left behind: {}", left.join("; "));
        record.note(None, seen.clone());
        Err(seen)
    }
}

/// The quickest way out for a host: a forced detach needs no cleaning and no working BMC.
/// Whatever fails here is tried again, and reported, by [`remove`].
async fn detach(cluster: &Kubernetes, host: &Key) {
    let Ok(Some(current)) = cluster.get(Kind::HOST, host).await else { return };
    let annotations = json!({PAUSED: null, DETACHED: r#"{"force":true}"#});
    let patch = json!({"metadata": {"annotations": annotations}});
    let _ = cluster.act(&Action::Patch(Kind::HOST, host.clone(), patch)).await;
    // Finalizers that the scenario added have nobody else to remove them.
    let finalizers = current["metadata"]["finalizers"].as_array().into_iter().flatten();
    let (operators, others): (Vec<_>, Vec<_>) = finalizers.partition(|it| *it == FINALIZER);
    if !others.is_empty() {
        let patch = json!({"metadata": {"finalizers": operators}});
        let _ = cluster.act(&Action::Patch(Kind::HOST, host.clone(), patch)).await;
    }
}

/// If a deletion overtakes the detach, baremetal-operator erases the host or never lets it go.
async fn delete_once_detached(cluster: &Kubernetes, host: &Key) {
    let is_let_go = |host: Option<&Value>| {
        host.map(|it| &it["status"]).is_none_or(|status| {
            status["operationalStatus"] == "detached"
                || status["provisioning"]["ID"].as_str().is_none_or(str::is_empty)
        })
    };
    let _ = timeout(DETACH_PATIENCE, cluster.until(Kind::HOST, host, is_let_go)).await;
    let _ = cluster.act(&Action::Delete(Kind::HOST, host.clone())).await;
}

/// Deletes an object whatever holds it, and waits until it is gone.
async fn remove(cluster: &Kubernetes, kind: Kind, key: &Key) -> Result<(), String> {
    let unhold = Action::Patch(kind, key.clone(), json!({"metadata": {"finalizers": null}}));
    for action in [Action::Delete(kind, key.clone()), unhold] {
        if cluster.act_if_present(&action).await.map_err(|error| error.to_string())?.is_none() {
            return Ok(());
        }
    }
    let gone = timeout(PATIENCE, cluster.until_gone(kind, key)).await;
    gone.map_err(|_| "it is still being deleted".into())
}

async fn remove_node(system: &System, host: &Key) -> Result<(), String> {
    let (simulator, name) = (&system.simulator, node_name(host));
    let Some(node) = simulator.node(&name).await? else { return Ok(()) };
    let removed = simulator.remove_node(node["uuid"].as_str().unwrap_or_default(), PATIENCE).await;
    // The operator may have got there first.
    if simulator.node(&name).await?.is_none() { Ok(()) } else { removed }
}
