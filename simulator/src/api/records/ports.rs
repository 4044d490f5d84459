//! Ports.

use http::StatusCode;
use pyrite_api_spec::fields::{NodeField, PortField as F, PortgroupField};
use pyrite_api_spec::{Microversion as V, ProvisionState};

use super::attached::{Attached, check_not_inspecting, check_rewirable, some_words};
use super::{Call, Changed, Served};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, parse_uuid};
use crate::world::{Stored, World};

impl Attached for F {
    const NODE: Self = F::NodeUuid;
}

impl Served for F {
    const NAME: Self = F::Name;

    fn narrow<'a>(
        world: &'a World,
        call: &'a Call,
        listing: &mut Listing<'a, Record<F>>,
    ) -> Refusable {
        let (args, groups) = (&call.args, &world.tables.portgroups);
        let parent = F::parent(world, call)?;
        let parent_group = call.below("portgroups").map(|uuid| groups.get(uuid)).transpose()?;
        call.check_versions()?;
        if args.text("node_uuid").is_none()
            && args.text("node").is_some_and(|n| parse_uuid(n).is_none())
        {
            call.require(V::NODE_NAMES, "a node's name")?;
        }
        let node = parent.map(|id| world.nodes[id].record.uuid());
        let node = node.or(args.text("node_uuid")).or(args.text("node"));
        let group = parent_group.map(|id| groups[id].uuid()).or(args.text("portgroup"));
        let (address, shards) = (args.text("address"), some_words(call, "shard"));
        let conductor_groups = some_words(call, "conductor_groups");
        if [node.is_some(), group.is_some(), shards.is_some()].iter().filter(|&&set| set).count()
            > 1
        {
            let sentence = "Filter by node, by port group or by shard, not by several.";
            return Err(Refusal::new(StatusCode::FORBIDDEN, sentence));
        }
        if conductor_groups.is_some() && node.or(group).or(address).is_some() {
            return Err(Refusal::invalid("conductor_groups goes with no node, group or address."));
        }
        // The first of these filters is the only one that counts.
        if let Some(group) = group {
            listing.keep_equal(
                F::PortgroupUuid,
                groups[PortgroupField::find(world, call, group)?].uuid(),
            );
        } else if let Some(node) = node {
            F::keep_of_node(world, listing, call.node_called(world, node)?);
        } else if let Some(address) = address {
            listing.keep_equal(F::Address, address);
            return Ok(());
        } else if let Some(shards) = shards {
            F::keep_by_node(world, listing, NodeField::Shard, shards);
        } else if let Some(names) = conductor_groups {
            F::keep_by_node(world, listing, NodeField::ConductorGroup, names);
        }
        if args.text("description_contains") != Some("") {
            listing.keep_described(F::Description);
        }
        Ok(())
    }

    fn create(world: &mut World, call: &Call, mut port: Record<F>) -> Refusable<Id> {
        let node = match (port.text(F::NodeIdent), port.text(F::NodeUuid)) {
            (Some(ident), None) => {
                call.require(V::PORT_NODE_IDENT, "node_ident")?;
                call.node_called(world, ident).map_err(Refusal::in_body)?
            }
            (None, Some(_)) => F::node(world, &port)?,
            _ => {
                return Err(Refusal::invalid(
                    "Either 'node_uuid' or 'node_ident' is a required property.",
                ));
            }
        };
        port.clear(F::NodeIdent);
        port.set(F::NodeUuid, world.nodes[node].record.uuid());
        let has = |key| port[F::LocalLinkConnection].get(key).is_some();
        if has("network_type") {
            call.require(V::LINK_NETWORK_TYPE, "network_type")?;
        }
        if has("vtep-logical-switch") && !(V::VTEP..V::NO_VTEP).contains(&call.version()) {
            let sentence =
                format!("VTEP switches came with {} and went with {}.", V::VTEP, V::NO_VTEP);
            return Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, sentence));
        }
        let group = group_of(world, &port)?.map(|id| &world.tables.portgroups[id]);
        if group.is_some_and(|group| group[PortgroupField::NodeUuid] != port[F::NodeUuid]) {
            return Err(Refusal::invalid("The port group belongs to another node."));
        }
        world.require_conductor(&world.nodes[node].record, StatusCode::NOT_FOUND)?;
        let body = call.request.body()?;
        let described = !body[<&str>::from(F::LocalLinkConnection)].is_null();
        if port.flag(F::IsSmartnic) && described && !(has("port_id") && has("hostname")) {
            return Err(Refusal::invalid(
                "A smart NIC's local_link_connection needs port_id and hostname.",
            ));
        }
        check_network_named(&port)?;
        let asks_for_pxe = port.flag(F::PxeEnabled) && !body[<&str>::from(F::PxeEnabled)].is_null();
        if asks_for_pxe && group.is_some_and(|g| !g.flag(PortgroupField::StandalonePortsSupported))
        {
            return Err(Refusal::conflict(
                "The group's ports do not work singly, so none can boot.",
            ));
        }
        store(world, None, port, F::insert)
    }

    fn review(world: &World, call: &Call, id: Id, patch: &mut Patch<F>) -> Refusable {
        let mut paths = call.request.body()?.as_array().into_iter().flatten().map(|op| &op["path"]);
        if paths.any(|path| path == "/local_link_connection/network_type") {
            call.require(V::LINK_NETWORK_TYPE, "network_type")?;
        }
        // Ironic overlooks a change of group that does not come first.
        if !patch.begins_with(F::PortgroupUuid) {
            patch.correct(F::PortgroupUuid, world.tables.ports[id][F::PortgroupUuid].clone());
        }
        F::relink(world, call, id, patch)
    }

    fn change(world: &mut World, call: &Call, id: Id, new: Changed<F>) -> Refusable {
        let Changed { record: mut port, patch } = new;
        lower_switch_id(&mut port);
        let (group, node) = (group_of(world, &port)?, F::node(world, &port)?);
        check_not_inspecting(call, &world.nodes[node])?;
        if patch.begins_with(F::PhysicalNetwork) {
            check_network_named(&port)?;
            if group.is_some() && call.version() >= V::PORTGROUP_NETWORK {
                return Err(Refusal::invalid("Change physical_network on the port's group."));
            }
        }
        world.lock_briefly(node)?;
        let (old, node) = (&world.tables.ports[id], &world.nodes[node]);
        let in_use = node.state() == ProvisionState::Active || node.check_no_instance().is_err();
        if old[F::Address] != port[F::Address] && in_use && !node.in_maintenance() {
            return Err(Refusal::conflict(format!(
                "Node {} is in use, so the address stays.",
                node.uuid
            )));
        }
        let wiring = [F::PortgroupUuid, F::PxeEnabled, F::LocalLinkConnection, F::PhysicalNetwork];
        if let Some(field) = wiring.into_iter().find(|&field| old[field] != port[field]) {
            check_rewirable(node, format_args!("A port's {field}"))?;
        }
        if old[F::NodeUuid] != port[F::NodeUuid] {
            return Err(Refusal::crash("moving a port to another node; create it anew"));
        }
        store(world, Some(id), port, |world, port| F::replace(world, id, port))
    }

    fn delete(world: &mut World, id: Id) -> Refusable {
        world.lock_briefly(F::node_of(world, id)?)?;
        F::remove(world, id);
        Ok(())
    }
}

fn group_of(world: &World, port: &Record<F>) -> Refusable<Option<Id>> {
    let group = port.text(F::PortgroupUuid).map(|uuid| world.tables.portgroups.get(uuid));
    group.transpose().map_err(Refusal::in_body)
}

fn check_network_named(port: &Record<F>) -> Refusable {
    let empty = || Refusal::invalid("physical_network cannot be empty.");
    (port[F::PhysicalNetwork] != "").then_some(()).ok_or_else(empty)
}

fn lower_switch_id(port: &mut Record<F>) {
    if let Some(switch) = port.entry(F::LocalLinkConnection, "switch_id") {
        port[F::LocalLinkConnection]["switch_id"] = switch.to_lowercase().into();
    }
}

/// Saves a port, as long as that leaves its group in one physical network.
fn store<T>(
    world: &mut World,
    own: Option<Id>,
    mut port: Record<F>,
    save: impl FnOnce(&mut World, Record<F>) -> Refusable<T>,
) -> Refusable<T> {
    lower_switch_id(&mut port);
    let ports = &world.tables.ports;
    let moved =
        |id: Id| [F::PortgroupUuid, F::PhysicalNetwork].iter().any(|&f| ports[id][f] != port[f]);
    let Some(id) = group_of(world, &port)?.filter(|_| own.is_none_or(moved)) else {
        return save(world, port);
    };
    let mut group = world.tables.portgroups[id].clone();
    let member = ports.all_with(F::PortgroupUuid, group.uuid()).iter().find(|&&id| Some(id) != own);
    let network = match member {
        Some(&member) => Some(&ports[member][F::PhysicalNetwork]),
        None => Some(&group[PortgroupField::PhysicalNetwork]).filter(|network| !network.is_null()),
    };
    match network {
        Some(network) if *network == port[F::PhysicalNetwork] => {}
        Some(network) => {
            return Err(Refusal::conflict(format!(
                "The group is in the physical network {network}."
            )));
        }
        None => group.set(PortgroupField::PhysicalNetwork, port[F::PhysicalNetwork].clone()),
    }
    let saved = save(world, port)?;
    PortgroupField::replace(world, id, group).map(|()| saved)
}
