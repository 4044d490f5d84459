//! The routes of the service as a whole: discovery, drivers, and what agents and Neutron call.

use super::Method::*;
use super::Operation as Op;
use super::collections::{DETAIL, FIELDS, IDENT, WORDS};
use super::{Mount, Route};
use crate::Microversion as V;
use crate::fields::spec::{TEXT, UUID};

pub(super) fn passthru(methods: Op, call: Op) -> Vec<Route> {
    let name = [("method", TEXT.required().about("The name of the vendor method."))];
    let call = |method| {
        let route = Route::new(method, call, "Call a vendor method").takes(&name);
        route.body("Anything").status(200).gives("Anything")
    };
    let methods = Route::new(Get, methods, "List the vendor methods").at("methods");
    [Get, Post, Put, Patch, Delete]
        .map(call)
        .into_iter()
        .chain([methods.gives("Methods")])
        .collect()
}

fn drivers() -> Vec<Mount> {
    let name = ("driver_name", TEXT.required());
    let fields = ("fields", FIELDS.1.since(V::DRIVER_FIELD_SELECTION));
    let drivers = [
        Route::new(Get, Op::Drivers, "List them").gives("Drivers").finds_first().takes(&[
            ("type", TEXT.since(V::DYNAMIC_DRIVERS).about("`dynamic` or `classic`.")),
            ("detail", DETAIL.1.since(V::DYNAMIC_DRIVERS)),
            fields,
        ]),
        Route::new(Get, Op::Driver, "Read one")
            .at("{driver_name}")
            .takes(&[name, fields])
            .finds_first()
            .gives("Driver"),
        Route::new(Get, Op::DriverProperties, "List the keys of `driver_info`")
            .at("{driver_name}/properties")
            .takes(&[name])
            .gives("Descriptions"),
    ];
    let disks = Route::new(Get, Op::DriverDiskProperties, "List the keys of a RAID volume")
        .at("logical_disk_properties")
        .since(V::RAID, 406)
        .gives("Descriptions");
    vec![
        Mount::at("drivers", drivers),
        Mount::at("drivers/{driver_name}/raid", [disks]),
        Mount::at(
            "drivers/{driver_name}/vendor_passthru",
            passthru(Op::DriverMethods, Op::DriverPassthru),
        ),
    ]
}

fn agents() -> Vec<Mount> {
    let lookup = Route::new(Get, Op::Lookup, "Find an agent's node").takes(&[
        ("addresses", WORDS.about("The server's MAC addresses.")),
        ("node_uuid", UUID.about("In place of `addresses`.")),
    ]);
    let heartbeat = Route::new(Post, Op::Heartbeat, "Say that an agent is alive").takes(&[
        ("node_ident", IDENT.required()),
        ("callback_url", TEXT.required().about("Where the agent listens.")),
        ("agent_version", TEXT),
        ("agent_token", TEXT.about("The token that the look-up gave.")),
        ("agent_verify_ca", TEXT.about("The agent's certificate.")),
        ("agent_status", TEXT.about("`start`, `end` or `error`.")),
        ("agent_status_message", TEXT),
    ]);
    let inspection = Route::new(Post, Op::ContinueInspection, "Hand in an inventory")
        .takes(&[("node_uuid", UUID.about("The node, if its addresses do not tell."))])
        .body("InspectionData")
        .since(V::CONTINUE_INSPECTION, 404)
        .finds_first()
        .gives("AgentNode");
    vec![
        Mount::at(
            "lookup",
            [lookup.since(V::AGENT_ROUTES, 404).finds_first().gives("AgentNode").surplus(405)],
        ),
        Mount::at(
            "heartbeat",
            [heartbeat.at("{node_ident}").since(V::AGENT_ROUTES, 404).finds_first().status(202)],
        ),
        Mount::at("continue_inspection", [inspection.status(202)]),
    ]
}

pub fn mounts() -> Vec<Mount> {
    let versions = Route::new(Get, Op::Versions, "Find the versions and collections");
    let shards = [
        Route::new(Get, Op::Shards, "Count the nodes in each shard").gives("Shards"),
        Route::new(Get, Op::Absent, "").at("{shard}").takes(&[("shard", TEXT)]).undocumented(),
    ];
    let events = Route::new(Post, Op::Events, "Report network events").body("Events");
    let own = vec![
        Mount::at("", [versions.gives("Service").surplus(404)]),
        Mount::at("shards", shards.map(|route| route.since(V::SHARDS, 404))),
        Mount::at("events", [events.since(V::EVENTS, 404)]),
    ];
    [own, drivers(), agents()].concat()
}
