//! P8 and P10: which host a Machine may have, and what it may do to it.

use std::collections::{BTreeMap, BTreeSet};

use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::Value;

use super::{machine_of, phase};
use crate::cluster::{Change, is_terminating};
use crate::promises::Promise::{P8, P10};
use crate::promises::terms::{DETACHED, LINK, PAUSED, is_annotated, state};
use crate::promises::verdict::Verdict;
use crate::promises::{Actor, Breach};

#[derive(Clone, Default)]
pub struct Links {
    machines: BTreeMap<Key, Object>,
    /// The hosts that name each Machine.
    hosts: BTreeMap<Key, BTreeMap<Key, Object>>,
    /// Hosts that have been `unmanaged` while they named a Machine, and still name it.
    found_running: BTreeSet<Key>,
}

pub fn is_free(host: &Value) -> bool {
    let (spec, status) = (&host["spec"], &host["status"]);
    matches!(state(host), "available" | "ready")
        && spec["consumerRef"].is_null()
        && spec["externallyProvisioned"] != true
        && !matches!(status["operationalStatus"].as_str(), Some("error" | "detached"))
        && !is_terminating(host)
        && !is_annotated(host, PAUSED)
        && !is_annotated(host, DETACHED)
}

/// Whatever a controller's consumers are, it may not give one the host of another.
fn controller_writes(verdict: &Verdict, Change { key, old, new, .. }: &Change) {
    let [had, has] = [old, new].map(|host| {
        let consumer = host.as_ref()?["spec"].get("consumerRef")?;
        let part = |field| consumer[field].as_str().unwrap_or_default();
        Some(format!("{} {}/{}", part("kind"), part("namespace"), part("name")))
    });
    let Some(has) = has else { return };
    verdict.test(P8);
    if let Some(had) = had.filter(|had| *had != has) {
        verdict.fail(P8, key, format_args!("it was taken from the {had} for the {has}"));
    }
}

impl Links {
    pub fn changed(&mut self, verdict: &Verdict, change: &Change, actor: Actor) {
        verdict.note(self.judge(change, actor));
        if actor == Actor::Controller && change.kind == Kind::HOST {
            controller_writes(verdict, change);
        }
        if !self.hosts.is_empty() {
            [P8, P10].into_iter().for_each(|promise| verdict.test(promise));
        }
    }

    fn judge(&mut self, change: &Change, actor: Actor) -> Result<(), Breach> {
        let Change { kind, key, old, new } = change;
        let versions = old.as_deref().zip(new.as_deref()).filter(|_| actor.is_operator());
        match *kind {
            Kind::HOST => {
                let verdict = versions.map_or(Ok(()), |(old, new)| self.judge_host(key, old, new));
                self.note_host(change, actor);
                verdict
            }
            Kind::MACHINE => {
                match new {
                    Some(new) => self.machines.insert(key.clone(), Object::clone(new)),
                    None => self.machines.remove(key),
                };
                if !actor.is_operator() { Ok(()) } else { self.judge_machine(key, new.as_deref()) }
            }
            _ => Ok(()),
        }
    }

    fn note_host(&mut self, Change { key, old, new, .. }: &Change, actor: Actor) {
        if let Some(hosts) =
            old.as_deref().and_then(machine_of).and_then(|it| self.hosts.get_mut(&it))
        {
            hosts.remove(key);
        }
        let Some((machine, new)) = new.as_ref().and_then(|new| Some((machine_of(new)?, new)))
        else {
            self.found_running.remove(key);
            return;
        };
        self.hosts.entry(machine).or_default().insert(key.clone(), Object::clone(new));
        if state(new) == "unmanaged" {
            self.found_running.insert(key.clone());
        } else if !actor.is_operator() && new["spec"]["externallyProvisioned"] != true {
            self.found_running.remove(key);
        }
    }

    fn hosts_of(&self, machine: &Key) -> impl Iterator<Item = (&Key, &Object)> {
        self.hosts.get(machine).into_iter().flatten()
    }

    fn judge_host(&self, key: &Key, old: &Value, new: &Value) -> Result<(), Breach> {
        let (had, has) = (machine_of(old), machine_of(new));
        let Some(name) = has.as_ref().or(had.as_ref()) else { return Ok(()) };
        let machine = self.machines.get(name);
        let is_wanted = machine.is_some_and(|machine| !is_terminating(machine));
        let changes = |field: &str| old["spec"][field] != new["spec"][field];
        let is_claim = has.is_some() && changes("consumerRef");
        let was_found = self.found_running.contains(key);
        let is_chosen =
            || machine.is_some_and(|it| it["metadata"]["annotations"][LINK] == key.to_string());
        let faults = [
            (
                is_claim && !old["spec"]["consumerRef"].is_null(),
                P8,
                "was taken from its consumer by",
            ),
            (is_claim && self.hosts_of(name).next().is_some(), P8, "became a second host of"),
            (is_claim && !is_chosen(), P8, "was taken without having been chosen by"),
            (has.is_none() && is_wanted, P8, "was taken away from"),
            (is_claim && !is_free(old), P10, "was not free, and yet was taken by"),
            (
                changes("image")
                    && (was_found || (is_wanted && state(old).ends_with("provisioned"))),
                P10,
                "was running, and yet had its image changed for",
            ),
            (
                was_found && matches!(state(new), "inspecting" | "preparing" | "available"),
                P10,
                "is treated as a new server, although it was running for",
            ),
            (
                was_found
                    && state(old) == "unmanaged"
                    && state(new) == "registering"
                    && new["spec"]["online"] != true,
                P10,
                "is to be switched off, although it was running for",
            ),
        ];
        let fault = faults.into_iter().find(|(holds, ..)| *holds);
        fault.map_or(Ok(()), |(_, promise, what)| {
            Err(Breach::new(promise, key, format_args!("it {what} the Machine {}", name.name)))
        })
    }

    fn judge_machine(&self, key: &Key, new: Option<&Value>) -> Result<(), Breach> {
        let Some((host_key, host)) = self.hosts_of(key).next() else { return Ok(()) };
        let (promise, what) = match new {
            None => (P8, "is gone"),
            Some(new) if phase(new) == "Failed" && !is_terminating(host) => {
                (P10, "counts it as lost")
            }
            Some(_) => return Ok(()),
        };
        Err(Breach::new(
            promise,
            host_key,
            format_args!("it names the Machine {}, which {what}", key.name),
        ))
    }
}
