//! P11: once the faults have ended, only a host can hold a pool up.

use std::collections::BTreeMap;

use pyrite_api_spec::Gather;
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::{Value, json};

use super::bounds::Bounds;
use super::links::is_free;
use super::{is_ready, machine_of, may_create, owner, phase, replicas, template, uid};
use crate::cluster::{Embedded, is_terminating};
use crate::kinds::POOL_KINDS;
use crate::promises::Breach;
use crate::promises::Promise::{P10, P11};
use crate::promises::terms::{DETACHED, PAUSED, condition, is_annotated, is_held_off, state};
use crate::subset::difference;

pub fn check_converged(cluster: &Embedded) -> Result<(), Breach> {
    let hosts: BTreeMap<_, _> =
        cluster.list(Kind::HOST).filter_map(|host| Some((machine_of(host)?, host))).gather();
    for machine in cluster.list(Kind::MACHINE) {
        check_machine(cluster, machine, hosts.get(&Key::of(machine)).copied())?;
    }
    let below = |kind, pool: &Value| -> Vec<_> {
        cluster.list(kind).filter(|object| owner(object) == uid(pool)).collect()
    };
    for set in cluster.list(Kind::MACHINE_SET) {
        check_set(set, &below(Kind::MACHINE, set))?;
    }
    cluster.list(Kind::MACHINE_DEPLOYMENT).try_for_each(|deployment| {
        let sets = below(Kind::MACHINE_SET, deployment);
        let is_updated = |set: &&Object| template::is_same(set, deployment);
        let (updated, old): (Vec<_>, Vec<_>) = sets.into_iter().partition(is_updated);
        let [updated, old] = [updated, old].map(|sets| {
            sets.into_iter().flat_map(|set| below(Kind::MACHINE, set)).collect::<Vec<_>>()
        });
        check_deployment(deployment, &updated, &old)
    })
}

/// Nothing has been written to a pool from this place in the history on, unless a host has changed.
pub fn check_rested(cluster: &Embedded, from: usize) -> Result<(), Breach> {
    let changes = cluster.history().iter().skip(from);
    let mut until_a_host = changes.take_while(|change| change.kind != Kind::HOST);
    let written = until_a_host.find(|change| POOL_KINDS.contains(&change.kind));
    written
        .map_or(Ok(()), |it| Err(Breach::new(P11, &it.key, "it was written to in an hour of rest")))
}

fn is_refused(object: &Value) -> bool {
    condition(object, "Ready")["reason"] == "InvalidSpec"
}

fn check_machine(cluster: &Embedded, machine: &Value, host: Option<&Object>) -> Result<(), Breach> {
    let key = Key::of(machine);
    let is_held = |host: &Value| {
        is_annotated(host, PAUSED)
            || is_annotated(host, DETACHED)
            || is_held_off(host)
            || host["status"]["operationalStatus"] == "error"
    };
    let selector = &machine["spec"]["hostSelector"];
    let wanted = json!({"namespace": key.namespace, "labels": selector["matchLabels"].as_object().cloned().unwrap_or_default()});
    let would_do = |host: &Object| {
        is_free(host)
            && selector["matchExpressions"].is_null()
            && difference(&wanted, &host["metadata"]).is_none()
    };
    let is_ours_to_release = machine["metadata"]["finalizers"].to_string().contains("pyrite.dev/");
    let (promise, allowed): (_, &[&str]) = match host {
        _ if is_terminating(machine) && !is_ours_to_release => return Ok(()),
        Some(host) if is_terminating(machine) && is_held(host) => (P11, &["Deleting"]),
        _ if is_terminating(machine) => (P11, &[]),
        Some(host) if is_terminating(host) => (P11, &["Failed"]),
        Some(host) if state(host) == "unmanaged" || state(host).ends_with("provisioned") => {
            (P10, &["Running"])
        }
        Some(host) if is_held(host) || is_refused(machine) => (P11, &["Provisioning", "Running"]),
        Some(_) => (P11, &["Running"]),
        None if !machine["status"]["host"].is_null() => (P11, &["Failed"]),
        None if !is_refused(machine) && cluster.list(Kind::HOST).any(would_do) => {
            (P11, &["Running"])
        }
        None => (P11, &["Pending"]),
    };
    if allowed.contains(&phase(machine)) {
        return Ok(());
    }
    let should = allowed.first().unwrap_or(&"gone");
    Err(Breach::new(
        promise,
        &key,
        format_args!("the Machine is `{}`, and should be {should}", phase(machine)),
    ))
}

fn check_counts(pool: &Value, machines: &[&Object], mut counts: Value) -> Result<(), Breach> {
    counts["replicas"] = machines.len().into();
    counts["readyReplicas"] = machines.iter().filter(|it| is_ready(it)).count().into();
    counts["observedGeneration"] = pool["metadata"]["generation"].clone();
    difference(&counts, &pool["status"]).map_or(Ok(()), |(path, seen)| {
        Err(Breach::new(
            P11,
            &Key::of(pool),
            format_args!("status{path} is {seen}, but it has {counts}"),
        ))
    })
}

fn check_set(set: &Value, machines: &[&Object]) -> Result<(), Breach> {
    if is_terminating(set) {
        return Ok(());
    }
    check_counts(set, machines, json!({}))?;
    let (wanted, present) = (replicas(set), machines.len() as u64);
    let alive = machines.iter().filter(|it| !is_terminating(it)).count() as u64;
    if is_refused(set) || (alive <= wanted && (present >= wanted || !may_create(set))) {
        return Ok(());
    }
    Err(Breach::new(
        P11,
        &Key::of(set),
        format_args!("the set has {alive} Machines, and wants {wanted}"),
    ))
}

fn check_deployment(
    deployment: &Value,
    updated: &[&Object],
    old: &[&Object],
) -> Result<(), Breach> {
    if is_terminating(deployment) {
        return Ok(());
    }
    let (all, spec) = ([updated, old].concat(), &deployment["spec"]);
    check_counts(deployment, &all, json!({"updatedReplicas": updated.len()}))?;
    if is_refused(deployment) || spec["paused"] == true {
        return Ok(());
    }
    let ready = |machines: &[&Object]| machines.iter().filter(|it| is_ready(it)).count() as u64;
    let (wanted, present) = (replicas(deployment), all.len() as u64);
    let is_rolling = spec["strategy"]["type"] != "OnDelete";
    let is_complete = (ready(updated), present) == (wanted, wanted);
    let says = |name| condition(deployment, name)["status"] == "True";
    let faults = [
        (present < wanted, "it has too few Machines"),
        (ready(&all) == present && present > wanted, "it has too many Machines"),
        (
            is_rolling && ready(old) > 0 && ready(&all) > Bounds::of_deployment(deployment).least,
            "it could take an old Machine down, and does not",
        ),
        (is_rolling && ready(&all) == present && !is_complete, "its rollout has not ended"),
        (says("Ready") != is_complete, "its Ready condition is wrong"),
        (says("Progressing"), "it stands still, and does not say why"),
    ];
    let fault = faults.into_iter().find(|(holds, _)| *holds);
    fault.map_or(Ok(()), |(_, what)| Err(Breach::new(P11, &Key::of(deployment), what)))
}
