//! A Machine and the host that it is linked to.

use serde_json::Value;

use super::report::{Finding, hands_off, rest_with, work_of};
use super::{MACHINE_FINALIZER, choice, release};
use crate::cache::Cache;
use crate::controllers::consumer::{self, Life};
use crate::controllers::{Controller, Flow, View, rest, write};
use crate::crd::MachineReason as Reason;
use crate::crd::{HostState, Phase};
use crate::object::links::{self, CHOSEN_HOST, deployed_image};
use crate::object::member::Member;
use crate::object::meta;
use crate::seam::{Key, Kind, Object, Request};
use crate::{Settings, validate};

pub const CONTROLLER: Controller = Controller {
    name: "machine",
    is_enabled: |settings| settings.machines,
    watches: &[Kind::MACHINE, Kind::HOST],
    woken_by,
    decide,
};

/// How many Machines of a line are woken at once. Each that gets a host wakes the next.
const MOST_WOKEN: usize = 16;

fn woken_by(cache: &Cache, _: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    let key = Key::of(object);
    let (own, moves_a_line) = match kind {
        Kind::HOST => (links::machine_of(object), links::is_free(object)),
        _ => (Some(key.clone()), Member::of(object).wants_host()),
    };
    let mut woken = Vec::from_iter(own);
    if moves_a_line {
        let free = cache.pools.free_hosts(&key.namespace).take(MOST_WOKEN).count();
        woken.extend(cache.pools.heads_of_lines(&key.namespace, free));
    }
    woken
}

fn decide(view: &View, key: &Key) -> Flow {
    let Some(machine) = view.get(Kind::MACHINE, key) else { return rest() };
    if let Life::Ending = consumer::hold(Kind::MACHINE, machine, MACHINE_FINALIZER)? {
        return release::release(view, machine);
    }
    match (own_host(view, machine)?, links::bound_host(machine)) {
        (Some(host), _) => follow(view, machine, host),
        (None, Some(lost)) => rest_with(view, machine, None, &loss(view, &lost)),
        (None, None) => choice::choose(view, machine),
    }
}

/// A host that names the Machine, in whatever state. That there is none is not left to the cache.
pub fn own_host<'a>(view: &View<'a>, machine: &Value) -> Flow<Option<&'a Object>> {
    let key = Key::of(machine);
    let named = [links::bound_host(machine), links::chosen_host(machine)];
    let named = || named.iter().flatten();
    let known = named().chain(view.cache.pools.hosts_of(&key));
    let mut hosts = known.filter_map(|host| view.get(Kind::HOST, host));
    if let Some(host) = hosts.find(|host| links::machine_of(host).as_ref() == Some(&key)) {
        return Ok(Some(host));
    }
    named().try_for_each(|host| view.read(Kind::HOST, host).map(drop))?;
    Ok(None)
}

/// Goes on once the Machine's annotation names this host, or none.
pub fn point_at(machine: &Value, host: Option<&Key>) -> Flow<()> {
    let wanted = host.map(Key::to_string);
    let edited = match &wanted {
        _ if meta::annotation(machine, CHOSEN_HOST) == wanted.as_deref() => return Ok(()),
        Some(host) => meta::with_annotation(machine, CHOSEN_HOST, host),
        None => meta::without_annotation(machine, CHOSEN_HOST),
    };
    write(Request::Update(Kind::MACHINE, edited))
}

/// The host with the Machine's image and user data, and switched on.
pub fn equipped(mut host: Value, machine: &Value) -> Value {
    for field in ["image", "userData", "customDeploy"] {
        meta::set_in_spec(&mut host, field, machine["spec"][field].clone());
    }
    meta::set_in_spec(&mut host, "online", true.into());
    host
}

fn loss(view: &View, host: &Key) -> Finding {
    let (reason, what) = match view.get(Kind::HOST, host) {
        Some(_) => (Reason::HostTaken, "no longer names this Machine as its consumer"),
        None => (Reason::HostMissing, "is gone"),
    };
    (reason, format!("The host {} {what}. Delete the Machine to have it replaced", host.name))
}

fn follow(view: &View, machine: &Value, host: &Value) -> Flow {
    let key = Key::of(host);
    point_at(machine, Some(&key))?;
    let finding = if meta::is_terminating(host) {
        (Reason::HostMissing, format!("The host {} is being deleted", key.name))
    } else if is_running(machine, host) {
        (Reason::Running, running_note(machine, host))
    } else if let Some(finding) = hands_off(host) {
        finding
    } else if let Err(faults) = validate::machine_desired(machine) {
        (Reason::InvalidSpec, faults)
    } else {
        equip(view, machine, host)?;
        work_of(host, Reason::HostProvisioning)
    };
    rest_with(view, machine, Some(host), &finding)
}

/// This asks less of a host than choosing one does: a server runs whether or not we can manage it.
fn is_running(machine: &Value, host: &Value) -> bool {
    match meta::state_of(host) {
        HostState::Provisioned | HostState::ExternallyProvisioned | HostState::Unmanaged => true,
        _ if links::is_external(host) => true,
        HostState::Registering => {
            links::phase_of(machine) == Some(Phase::Running) || deployed_image(host).is_some()
        }
        _ => false,
    }
}

/// No URL is quoted, because it may be signed.
fn running_note(machine: &Value, host: &Value) -> String {
    let wanted = machine["spec"]["image"]["url"].as_str();
    let remark = match deployed_image(host) {
        None => " as it was found",
        Some(deployed) if wanted.is_some_and(|it| it != deployed) => {
            " another image than spec.image. A running host is not given a new one"
        }
        Some(_) => "",
    };
    format!("The host {} runs{remark}", Key::of(host).name)
}

/// Before it is available, a host may yet turn out to be a server that is in use.
fn equip(view: &View, machine: &Value, host: &Value) -> Flow<()> {
    use HostState::{Available, Deprovisioning, Provisioning, Ready};
    if !matches!(meta::state_of(host), Available | Ready | Provisioning | Deprovisioning) {
        return Ok(());
    }
    let spec = serde_json::json!({"spec": host["spec"]});
    if equipped(spec, machine)["spec"] == host["spec"] {
        return Ok(());
    }
    view.read(Kind::MACHINE, &Key::of(machine))?;
    write(Request::Update(Kind::HOST, equipped(host.clone(), machine)))
}
