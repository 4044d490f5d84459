//! Finding a host for a Machine that has none.

use kube::core::{Selector, SelectorExt};

use super::Action;
use super::machine::{equipped, point_at};
use super::report::rest_with;
use crate::controllers::host_view::Host;
use crate::controllers::{Flow, View, consumer, write_and_tell};
use crate::crd::{Machine, MachineReason as Reason};
use crate::object::stored::Stored;
use crate::object::{links, meta};
use crate::seam::{Key, Kind, Object};
use crate::validate;

pub fn choose(view: &View, machine: &Stored<Machine>) -> Flow {
    let selector = match validate::machine_desired(machine) {
        Ok(selector) => selector,
        Err(faults) => return rest_with(view, machine, None, &(Reason::InvalidSpec, faults)),
    };
    let (key, chosen) = (machine.key(), links::chosen_host(machine));
    let kept = chosen.as_ref().and_then(|host| fitting(view, &selector, host));
    let host = kept.or_else(|| {
        free_hosts(view, &selector, &key.namespace).nth(view.cache.pools.place_in_line(machine))
    });
    let wanted = host.map(|host| Key::of(host));
    if let Some(dropped) = chosen.filter(|chosen| Some(chosen) != wanted.as_ref()) {
        view.read(Kind::MACHINE, &key)?;
        consumer::decline(view, machine, &dropped)?;
    }
    point_at(machine, wanted.as_ref())?;

    let Some(host) = host else {
        let why = "No host that matches spec.hostSelector is free and available";
        return rest_with(view, machine, None, &(Reason::NoFreeHost, why.into()));
    };
    view.read(Kind::MACHINE, &key)?;
    let host = Host::of(host);
    let request = consumer::take(&host, equipped(&host, machine), machine);
    let event = Action::HostClaimed.event(format!("Took the host {}", host.key().name));
    write_and_tell(request, event.request(machine, view.now))
}

pub fn free_hosts<'a, 'b>(
    view: &'b View<'a>,
    selector: &'b Selector,
    namespace: &'b str,
) -> impl Iterator<Item = &'a Object> + use<'a, 'b> {
    view.cache.pools.free_hosts(namespace).filter_map(move |host| fitting(view, selector, host))
}

fn fitting<'a>(view: &View<'a>, selector: &Selector, host: &Key) -> Option<&'a Object> {
    view.get(Kind::HOST, host)
        .filter(|it| links::is_free(it) && selector.matches(&meta::labels(it)))
}
