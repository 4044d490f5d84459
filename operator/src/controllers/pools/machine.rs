//! A Machine and the host that it is linked to.

use serde_json::Value;

use super::report::{Finding, hands_off, rest_with, work_of};
use super::{MACHINE_FINALIZER, choice, release};
use crate::cache::Cache;
use crate::controllers::consumer::{self, Life};
use crate::controllers::host_view::{Host, HostSpec};
use crate::controllers::{Controller, Flow, View, rest, write};
use crate::crd::{HostState, Machine, MachineReason as Reason, Phase};
use crate::object::links::{self, CHOSEN_HOST, deployed_image};
use crate::object::member::Member;
use crate::object::meta;
use crate::object::stored::Stored;
use crate::seam::{Key, Kind, Request};
use crate::{Settings, validate};

pub const CONTROLLER: Controller = Controller {
    name: "machine",
    kind: Kind::MACHINE,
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
    let Some(machine) = &view.stored::<Machine>(key) else { return rest() };
    if let Life::Ending = consumer::hold(machine, MACHINE_FINALIZER)? {
        return release::release(view, machine);
    }
    match (own_host(view, machine)?, links::bound_host(machine)) {
        (Some(host), _) => follow(view, machine, &host),
        (None, Some(lost)) => rest_with(view, machine, None, &loss(view, &lost)),
        (None, None) => choice::choose(view, machine),
    }
}

/// A host that names the Machine, in whatever state. That there is none is not left to the cache.
pub fn own_host<'a>(view: &View<'a>, machine: &Stored<Machine>) -> Flow<Option<Host<'a>>> {
    let key = machine.key();
    let named = [links::bound_host(machine), links::chosen_host(machine)];
    let named = || named.iter().flatten();
    let known = named().chain(view.cache.pools.hosts_of(&key));
    let mut hosts = known.filter_map(|host| view.get(Kind::HOST, host));
    if let Some(host) = hosts.find(|host| links::machine_of(host).as_ref() == Some(&key)) {
        return Ok(Some(Host::of(host)));
    }
    named().try_for_each(|host| view.read(Kind::HOST, host).map(drop))?;
    Ok(None)
}

/// Goes on once the Machine's annotation names this host, or none.
pub fn point_at(machine: &Stored<Machine>, host: Option<&Key>) -> Flow<()> {
    let wanted = host.map(Key::to_string);
    let edited = match &wanted {
        _ if meta::annotation(machine, CHOSEN_HOST) == wanted.as_deref() => return Ok(()),
        Some(host) => meta::with_annotation(machine, CHOSEN_HOST, host),
        None => meta::without_annotation(machine, CHOSEN_HOST),
    };
    write(Request::Update(Kind::MACHINE, edited))
}

/// The host's spec with the Machine's image and user data, and switched on.
pub fn equipped(host: &Host, machine: &Stored<Machine>) -> HostSpec {
    // A Machine spells these fields as a host does.
    let HostSpec { image, user_data, custom_deploy, .. } = machine.spec_as();
    // An empty reference means none, and would stop the host from provisioning.
    let is_named = || machine.spec().user_data.as_ref().is_some_and(|it| !it.name.is_empty());
    let user_data = user_data.filter(|_| is_named());
    HostSpec { image, user_data, custom_deploy, online: Some(true), ..host.spec().clone() }
}

fn loss(view: &View, host: &Key) -> Finding {
    let (reason, what) = match view.get(Kind::HOST, host) {
        Some(_) => (Reason::HostTaken, "no longer names this Machine as its consumer"),
        None => (Reason::HostMissing, "is gone"),
    };
    (reason, format!("The host {} {what}. Delete the Machine to have it replaced", host.name))
}

fn follow(view: &View, machine: &Stored<Machine>, host: &Host) -> Flow {
    let key = host.key();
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
fn is_running(machine: &Stored<Machine>, host: &Host) -> bool {
    match meta::state_of(host) {
        HostState::Provisioned | HostState::ExternallyProvisioned | HostState::Unmanaged => true,
        _ if links::is_external(host) => true,
        HostState::Registering => {
            machine.status().phase == Some(Phase::Running) || deployed_image(host).is_some()
        }
        _ => false,
    }
}

/// No URL is quoted, because it may be signed.
fn running_note(machine: &Stored<Machine>, host: &Host) -> String {
    let wanted = machine.spec().image.as_ref().map(|image| &image.url);
    let remark = match deployed_image(host) {
        None => " as it was found",
        Some(deployed) if wanted.is_some_and(|it| it != deployed) => {
            " another image than spec.image. A running host is not given a new one"
        }
        Some(_) => "",
    };
    format!("The host {} runs{remark}", host.key().name)
}

/// Before it is available, a host may yet turn out to be a server that is in use.
fn equip(view: &View, machine: &Stored<Machine>, host: &Host) -> Flow<()> {
    use HostState::{Available, Deprovisioning, Provisioning, Ready};
    if !matches!(meta::state_of(host), Available | Ready | Provisioning | Deprovisioning) {
        return Ok(());
    }
    let spec = equipped(host, machine);
    if spec == *host.spec() {
        return Ok(());
    }
    view.read(Kind::MACHINE, &machine.key())?;
    write(Request::Update(Kind::HOST, host.with_spec(&spec)))
}
