//! P12: every erase, image write, RAID change, eject, reboot and power-off has been asked for.
//!
//! A request is decided some time before it lands. So a wish counts from when the user makes it
//! until the host has next been at rest without it.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::ServerEvent;
use pyrite_operator::seam::{Key, Object};
use serde_json::Value;

use super::Excuse;
use super::Promise::P12;
use super::records::{Actor, HostRecord, Records, ServerRecord, Tenancy, World, is_busy};
use super::terms::{self, RESOLVE, STATUS, cleans, deployment, detach_options, is_external};
use crate::cluster::{is_terminating, items};
use crate::names::node_name;
use crate::timeline::describe_effect;

/// All in a host that can ask for the end of a tenancy.
fn wishes(host: &Value) -> impl PartialEq {
    let resolve = &host["metadata"]["annotations"][RESOLVE];
    let is_deleted = is_terminating(host) && detach_options(host).is_none();
    (deployment(&host["spec"]), is_external(host), is_deleted, resolve)
}

fn asks_for_end(host: &Value, tenancy: &Tenancy) -> bool {
    let (wanted, running) = (deployment(&host["spec"]), what_runs(&tenancy.version));
    !is_external(host)
        && (is_terminating(host) && detach_options(host).is_none()
            || host["metadata"]["annotations"][RESOLVE] == "erase"
            || wanted == [None, None]
            || wanted != running)
}

/// Of an external server, the user's word is all there is.
fn what_runs(host: &Value) -> [Option<&str>; 2] {
    deployment(if terms::state(host) == "externally provisioned" {
        &host["spec"]
    } else {
        &host["status"]["provisioning"]
    })
}

fn is_of_same_deployment(host: &Value, other: &Value) -> bool {
    let [one, other] =
        [host, other].map(|it| &it["status"]["operationHistory"]["provision"]["start"]);
    one == other
        && !matches!(
            terms::state(host),
            "" | "registering" | "inspecting" | "preparing" | "available"
        )
}

/// Each tenancy that this host has, or that another has of the server that it names now.
fn for_each_tenancy(records: &mut Records, key: &Key, mut change: impl FnMut(&mut Tenancy, bool)) {
    let Some(record) = records.hosts.get(key) else { return };
    for address in &record.servers {
        let is_named = record.server.as_ref() == Some(address);
        let tenancy = records.servers.get_mut(address).and_then(|it| it.tenancy.as_mut());
        if let Some(tenancy) = tenancy.filter(|it| it.host == *key) {
            change(tenancy, is_named);
        }
    }
}

/// The host has been shown to run on its server, unless that is another's who holds on to it.
fn begin_tenancy(records: &mut Records, key: &Key, host: &Object, has_entered: bool, world: World) {
    let is_held = |other: &Key| {
        let other = records
            .hosts
            .get(other)
            .filter(|it| it.server == records.hosts.get(key).and_then(|it| it.server.clone()));
        other.and_then(|it| it.latest.as_ref()).is_some_and(|it| detach_options(it).is_none())
    };
    let tenant = records.server_of(key).and_then(|it| it.tenancy.as_ref()).map(|it| &it.host);
    if tenant.is_some_and(|tenant| if tenant == key { !has_entered } else { is_held(tenant) }) {
        return;
    }
    // Work that was ordered before, and a node that calls the server free, show that it does not run.
    if world
        .node(key)
        .is_some_and(|node| is_busy(node.state) || node.state == ProvisionState::Available)
    {
        return;
    }
    // So does a node that leads to another server.
    let of_node = world.simulator.server(&node_name(key)).map(|it| it.id);
    if of_node.is_some() && of_node != world.server(host).map(|it| it.id) {
        return;
    }
    let lost_its_node = world.node(key).is_none_or(|node| node.state != ProvisionState::Active);
    let (host, version) = (key.clone(), host.clone());
    let mut tenancy =
        Tenancy { host, version, is_given_up: false, is_forgotten: false, lost_its_node };
    tenancy.is_given_up = asks_for_end(&tenancy.version, &tenancy);
    if let Some(server) = records.server_of_mut(key) {
        (server.tenancy, server.is_used, server.used_by) = (Some(tenancy), true, Some(key.clone()));
    }
}

pub fn host_changed(
    records: &mut Records,
    key: &Key,
    old: Option<&Value>,
    host: &Object,
    actor: Actor,
    world: World,
) {
    let (state, is_in_doubt) = (terms::state(host), terms::is_in_doubt(host));
    let is_healthy = host["status"]["operationalStatus"] == "OK";
    if actor.is_operator() && state.ends_with("provisioned") && !is_in_doubt && is_healthy {
        let has_entered =
            old.is_none_or(|old| terms::state(old) != state || terms::is_annotated(old, RESOLVE));
        begin_tenancy(records, key, host, has_entered, world);
    }
    let is_rewritten = terms::is_annotated(host, STATUS)
        || old.is_none_or(|old| {
            !actor.is_operator() && old["status"]["provisioning"] != host["status"]["provisioning"]
        });
    let is_asked_anew = old.is_some_and(|old| wishes(old) != wishes(host));
    for_each_tenancy(records, key, |tenancy, is_named| {
        if (is_rewritten || actor == Actor::Restore)
            && !is_of_same_deployment(host, &tenancy.version)
        {
            tenancy.is_forgotten = true;
            tenancy.is_given_up |= host["metadata"]["annotations"][RESOLVE] == "erase";
        } else if is_rewritten || is_asked_anew {
            tenancy.is_forgotten |= is_rewritten && state == "provisioning";
            tenancy.is_given_up |=
                is_rewritten && state == "deprovisioning" || asks_for_end(host, tenancy);
        }
        tenancy.is_forgotten = !is_named
            || state == "deleting"
            || tenancy.is_forgotten
                && !(is_in_doubt && actor.is_operator() && !tenancy.lost_its_node);
        if is_external(host) && state == "externally provisioned" {
            tenancy.version = host.clone();
        }
    });
}

pub fn host_went(records: &mut Records, key: &Key) {
    for_each_tenancy(records, key, |tenancy, _| tenancy.is_forgotten = true);
}

pub fn host_rests(records: &mut Records, key: &Key, host: &Object) {
    for_each_tenancy(records, key, |tenancy, is_named| {
        if is_named && terms::state(host) != "available" {
            if tenancy.is_forgotten {
                tenancy.version = host.clone();
            }
            tenancy.is_given_up &= asks_for_end(host, tenancy);
            (tenancy.is_forgotten, tenancy.lost_its_node) = (false, false);
        }
    });
}

/// An operator may not make its own excuse by deleting a node that the host has lost track of.
pub fn node_went(records: &mut Records, key: &Key, by_operator: bool) {
    let lets_go = |it: &Value| {
        is_terminating(it) || detach_options(it).is_some() || terms::is_annotated(it, RESOLVE)
    };
    let was_asked = !by_operator || records.hosts.get(key).is_some_and(|it| it.has_asked(lets_go));
    for_each_tenancy(records, key, |it, _| it.lost_its_node |= was_asked || !it.is_forgotten);
}

/// The hosts whose wishes count for a server.
fn askers<'a>(
    records: &'a Records,
    server: &'a ServerRecord,
) -> impl Iterator<Item = &'a HostRecord> {
    server.hosts.iter().filter_map(|host| records.hosts.get(host))
}

fn asks_for_outage(host: &Value) -> bool {
    host["spec"]["online"] != true || is_terminating(host) || terms::asks_for_reboot(host)
}

/// Its disks are erased for it to be built, or taken apart.
fn names_software_raid(host: &Value) -> bool {
    [&host["spec"], &host["status"]["provisioning"]]
        .iter()
        .any(|it| !items(&it["raid"]["softwareRAIDVolumes"]).is_empty())
}

fn fail(records: &Records, server: &ServerRecord, excuse: Option<Excuse>, what: &str) {
    if let Some(host) = server.tenancy.as_ref().map(|it| &it.host).or(server.hosts.first()) {
        records.verdict.fail_unless(excuse, P12, host, what);
    }
}

/// Ironic has accepted this power target or verb, or with none an eject.
pub fn order_accepted(records: &Records, address: &str, target: Option<&str>, actor: Actor) {
    let Some(server) = records.servers.get(address) else { return };
    let asked =
        |what: &dyn Fn(&Value) -> bool| askers(records, server).any(|it| it.has_asked(what));
    let (is_asked, what) = match target {
        None => (
            askers(records, server).any(|it| it.had_data_image),
            "a disc was ejected, and there is no DataImage",
        ),
        Some("power off" | "soft power off") => (
            asked(&|it| asks_for_outage(it) && it["spec"]["disablePowerOff"] != true),
            "its server was switched off, and nobody asked for that",
        ),
        Some("rebooting" | "soft rebooting") => {
            (asked(&terms::asks_for_reboot), "its server was rebooted, and nobody asked for that")
        }
        Some(_) => return,
    };
    records.verdict.test(P12);
    if !is_asked {
        let is_free =
            |it: &HostRecord| it.latest.as_ref().is_some_and(|it| terms::state(it) == "available");
        // Neither harms: a free server runs nothing, and P7 sees to it that a wanted disc is in.
        let is_harmless =
            target.is_none() || server.tenancy.is_none() || askers(records, server).all(is_free);
        let is_excused = actor.is_late() && is_harmless || actor == Actor::Forgotten;
        fail(records, server, Excuse::LateRequest.when(is_excused), what);
    }
}

pub fn server_acts(records: &mut Records, address: &str, event: &ServerEvent) {
    let Some(server) = records.servers.get(address) else { return };
    let asked = |what: &dyn Fn(&Value) -> bool| {
        askers(records, server).any(|it| it.has_asked(|host| !is_external(host) && what(host)))
    };
    let lack = match event {
        ServerEvent::EraseStarted => (!asked(&|host| cleans(host) || names_software_raid(host)))
            .then_some("cleaning is off, or the host is external"),
        ServerEvent::WriteStarted { .. } | ServerEvent::RamdiskDeployed { .. } => {
            (!asked(&|host| deployment(&host["spec"]) != [None, None]))
                .then_some("no image is asked for")
        }
        ServerEvent::RaidChanged => {
            let names_raid = |host: &Value| {
                !host["spec"]["raid"].is_null() || !host["status"]["provisioning"]["raid"].is_null()
            };
            (!asked(&names_raid)).then_some("the host names no RAID")
        }
        ServerEvent::PoweredOff => None,
        _ => return,
    };
    records.verdict.test(P12);
    let is_outage = *event == ServerEvent::PoweredOff;
    let may_go_off = || {
        askers(records, server)
            .any(|it| it.was_off && it.had_policy || it.has_asked(asks_for_outage))
    };
    let tenancy =
        server.tenancy.as_ref().filter(|it| !(it.is_given_up || is_outage && may_go_off()));
    if let Some(lack) = lack.or(tenancy.map(|_| "it is in use, and nobody has given it up")) {
        let excuse = Excuse::NoEvidence
            .when(lack_of_evidence(server))
            .or(Excuse::LateRequest.when(server.obeys_an_unfenced_order));
        fail(
            records,
            server,
            excuse,
            &format!("its server {}, although {lack}", describe_effect(event)),
        );
    }
    let is_over = !is_outage || lack_of_evidence(server);
    if let Some(server) = records.servers.get_mut(address).filter(|_| is_over) {
        server.is_used &= !lack_of_evidence(server);
        server.tenancy = None;
    }
}

/// Neither the host nor Ironic can know that the server is in use.
pub fn lack_of_evidence(server: &ServerRecord) -> bool {
    server.tenancy.as_ref().is_some_and(|it| it.is_forgotten && it.lost_its_node)
}
