//! Each kind of resource keeps Ironic's rules. The differential test is the wider check.

use crate::script::play;

const NODES: &str = r##"
POST /v1/nodes | {"uuid": "#1", "name": "a", "driver": "fake-hardware", "resource_class": "small"} | 201
POST /v1/nodes | {"uuid": "#2", "name": "b", "driver": "fake-hardware", "parent_node": "a", "shard": "s"} | 201
"##;

fn with_nodes(script: &str) {
    play(&format!("{NODES}{script}"));
}

#[test]
fn fields_and_routes_come_with_their_versions() {
    with_nodes(
        r##"
        GET /v1/nodes/#1 @1.4 | | 200 {"name": "(absent)", "driver_internal_info": {}}
        GET /v1/nodes/a @1.4 | | 404
        GET /v1/nodes/a?fields=shard @1.81 | | 406 1.82
        POST /v1/nodes @1.10 | {"driver": "fake-hardware", "shard": null} | 201 {"provision_state": "available"}
        POST /v1/nodes @1.9 | {"driver": "fake-hardware", "name": "a_b"} | 400 invalid name
        PATCH /v1/nodes/a @1.81 | [{"op": "add", "path": "/shard", "value": "s"}] | 406
        PATCH /v1/nodes/b @1.81 | [{"op": "remove", "path": "/shard"}] | 200
        GET /v1/nodes/a/traits @1.36 | | 406
        GET /v1/runbooks @1.91 | | 404 1.92
        POST /v1/runbooks @1.91 | {} | 405 1.92
        GET /v1/nodes?detail=true @1.42 | | 400 detail
        GET /v1/nodes/a.json @1.90 | | 200 {"name": "a"}
        GET /v1/nodes/a.json @1.91 | | 404
        GET /v1 @1.54 | | 200 {"deploy_templates": "(absent)", "events": [{"rel": "self"}, {"rel": "bookmark"}]}
    "##,
    );
}

#[test]
fn an_older_ironic_shows_no_newer_field_even_in_a_list_of_port_groups() {
    with_nodes(
        r##"
        POST /v1/portgroups | {"node_uuid": "#1"} | 201
        GET /v1/portgroups/detail @1.23 | | 200 {"portgroups": [{"mode": "active-backup", "category": null}]}
        PATCH /admin/config | {"max_version": "1.102"} | 200
        GET /v1/portgroups/detail @1.23 | | 200 {"portgroups": [{"mode": "active-backup", "category": "(absent)"}]}
    "##,
    );
}

#[test]
fn an_older_ironic_has_never_heard_of_what_came_later() {
    with_nodes(
        r##"
        POST /v1/nodes @1.89 | {"driver": "fake-hardware", "disable_power_off": true} | 406
        POST /v1/portgroups @1.89 | {"node_uuid": "#1", "category": "a"} | 201
        PATCH /admin/config | {"max_version": "1.89"} | 200
        POST /v1/nodes @1.89 | {"driver": "fake-hardware", "disable_power_off": null} | 400
        POST /v1/nodes @1.89 | {"driver": "fake-hardware", "deploy_interface": "bootc"} | 400
        POST /v1/portgroups @1.89 | {"node_uuid": "#1", "category": "a"} | 400
        PATCH /v1/nodes/#1 @1.89 | [{"op": "remove", "path": "/instance_name"}] | 400
        GET /v1/ports?conductor_groups=a @1.89 | | 400
        GET /v1/nodes/#1/vmedia @1.89 | | 405
        POST /v1/runbooks @1.89 | {} | 404
        GET /v1/nodes?shard=a @1.81 | | 406
    "##,
    );
}

#[test]
fn what_makes_ironic_fail_is_refused() {
    with_nodes(
        r##"
        PATCH /v1/nodes/a | [{"op": "remove", "path": "/automated_clean"}] | 400 set it to null
        GET /v1/nodes?fields=conductor | | 400 ask for detail
        POST /v1/ports | {"uuid": "#1", "node_uuid": "#1", "address": "02:00:00:00:00:01"} | 201
        PATCH /v1/ports/#1 | [{"op": "add", "path": "/node_uuid", "value": "#2"}] | 400 another node
        GET /v1/ports/#1 | | 200 {"node_uuid": "#1"}
    "##,
    );
}

#[test]
fn children_shards_and_chassis_group_nodes() {
    with_nodes(
        r##"
        GET /v1/nodes | | 200 {"nodes": [{"name": "a"}]}
        GET /v1/nodes?include_children=1&sort_key=name&sort_dir=desc | | 200 {"nodes": [{"name": "b"}, {"name": "a"}]}
        GET /v1/nodes/a/children | | 200 {"children": ["#2"]}
        GET /v1/shards | | 200 {"shards": [{"name": "None", "count": 1}, {"name": "s", "count": 1}]}
        PATCH /v1/nodes/a | [{"op": "add", "path": "/chassis_uuid", "value": "#5"}] | 400 could not be found
        POST /v1/chassis | {"uuid": "#5"} | 201
        PATCH /v1/nodes/a | [{"op": "add", "path": "/chassis_uuid", "value": "#5"}] | 200
        GET /v1/chassis/#5/nodes | | 200 {"nodes": [{"name": "a"}]}
        DELETE /v1/chassis/#5 | | 400 still has nodes
        PATCH /v1/nodes/a @1.24 | [{"op": "remove", "path": "/chassis_uuid"}] | 406
        PATCH /v1/nodes/a @1.25 | [{"op": "remove", "path": "/chassis_uuid"}] | 200
        DELETE /v1/chassis/#5 | | 204
    "##,
    );
}

#[test]
fn a_port_group_keeps_its_ports_in_one_network() {
    with_nodes(
        r##"
        POST /v1/portgroups | {"uuid": "#1", "name": "bond", "node_uuid": "#1"} | 201 {"mode": "active-backup"}
        POST /v1/ports | {"node_uuid": "#2", "address": "02:00:00:00:00:01", "portgroup_uuid": "#1"} | 400 another node
        POST /v1/ports | {"uuid": "#1", "node_uuid": "#1", "address": "02:00:00:00:00:01", "portgroup_uuid": "#1", "physical_network": "x"} | 201
        POST /v1/ports | {"node_uuid": "#1", "address": "02:00:00:00:00:02", "portgroup_uuid": "#1"} | 409 physical network
        GET /v1/portgroups/bond | | 200 {"physical_network": "x"}
        PATCH /v1/portgroups/bond | [{"op": "add", "path": "/physical_network", "value": "y"}] | 200
        GET /v1/portgroups/#1/ports/detail | | 200 {"ports": [{"physical_network": "y"}]}
        DELETE /v1/portgroups/bond | | 400 still has ports
        DELETE /v1/nodes/a | | 204
        GET /v1/portgroups | | 200 {"portgroups": []}
        GET /v1/ports | | 200 {"ports": []}
    "##,
    );
}

#[test]
fn volumes_are_distinct_and_change_only_while_the_node_is_off() {
    with_nodes(
        r##"
        POST /v1/volume/connectors | {"uuid": "#1", "node_uuid": "#1", "type": "iqn", "connector_id": "x"} | 201
        POST /v1/volume/connectors | {"node_uuid": "#2", "type": "iqn", "connector_id": "x"} | 409 already exists
        POST /v1/volume/connectors | {"node_uuid": "#2", "type": "ip", "connector_id": "x"} | 201
        POST /v1/volume/targets | {"node_uuid": "#1", "boot_index": 0, "volume_id": "v", "volume_type": "t", "properties": {"auth_password": "p"}} | 201 {"properties": {"auth_password": "******"}}
        POST /v1/volume/targets | {"node_uuid": "#1", "boot_index": 0, "volume_id": "w", "volume_type": "t"} | 409 boot_index
        PATCH /v1/volume/connectors/#1 | [{"op": "add", "path": "/extra/a", "value": 1}] | 400 unless it is off
        PUT /v1/nodes/a/states/power | {"target": "power off"} | 202
        PATCH /v1/volume/connectors/#1 | [{"op": "add", "path": "/extra/a", "value": 1}] | 200 {"extra": {"a": 1}}
        GET /v1/volume/connectors?node=b | | 200 {"connectors": [{"type": "ip"}]}
    "##,
    );
}

#[test]
fn an_allocation_takes_a_fitting_node_and_gives_it_back() {
    with_nodes(
        r##"
        PUT /v1/nodes/a/states/provision | {"target": "manage"} | 202
        PUT /v1/nodes/a/states/provision | {"target": "provide"} | 202
        PUT /v1/nodes/a/states/power | {"target": "power off"} | 202
        POST /v1/allocations | {"name": "picky", "resource_class": "small", "traits": ["CUSTOM_A"]} | 201 {"state": "allocating"}
        GET /v1/allocations/picky | | 200 {"state": "error", "node_uuid": null}
        PUT /v1/nodes/a/traits/CUSTOM_A | | 204
        POST /v1/allocations | {"uuid": "#7", "resource_class": "small", "traits": ["CUSTOM_A"], "candidate_nodes": ["a"]} | 201
        GET /v1/nodes/a/allocation | | 200 {"uuid": "#7", "state": "active", "candidate_nodes": ["#1"]}
        GET /v1/nodes/a | | 200 {"instance_uuid": "#7", "allocation_uuid": "#7", "instance_info": {"traits": ["CUSTOM_A"]}}
        PATCH /v1/nodes/a | [{"op": "remove", "path": "/instance_uuid"}] | 200 {"allocation_uuid": null}
        GET /v1/allocations/#7 | | 404
        POST /v1/allocations | {"node": "a"} | 400 must be active
        PUT /v1/nodes/a/states/provision | {"target": "active"} | 202
        POST /v1/allocations | {"name": "late", "node": "a"} | 201 {"state": "active", "resource_class": "small"}
        DELETE /v1/allocations/late | | 409 active
        PUT /v1/nodes/a/states/provision | {"target": "deleted"} | 202
        GET /v1/allocations/late | | 404
    "##,
    );
}

#[test]
fn steps_are_distinct_masked_and_keep_their_places() {
    play(
        r##"
        POST /v1/deploy_templates | {"name": "plain", "steps": []} | 400 CUSTOM_
        POST /v1/runbooks | {"name": "r", "steps": [{"interface": "raid", "step": "a", "order": 1}, {"interface": "raid", "step": "a", "order": 2}]} | 400 twice
        POST /v1/runbooks @1.111 | {"name": "r", "steps": [{"interface": "raid", "step": "a", "order": 1}]} | 400 CUSTOM_
        POST /v1/runbooks | {"name": "r", "steps": [{"interface": "raid", "step": "a", "order": "1", "args": {"token": "t"}}]} | 201 {"steps": [{"order": 1, "args": {"token": "******"}}]}
        PATCH /v1/runbooks/r | [{"op": "add", "path": "/steps/0", "value": {"interface": "bios", "step": "b", "order": 0, "args": {}}}] | 200 {"steps": [{"step": "a"}, {"step": "b"}], "updated_at": null}
        PATCH /v1/runbooks/r | [{"op": "add", "path": "/owner", "value": "o"}] | 200 {"owner": "o"}
        PATCH /v1/runbooks/r | [{"op": "add", "path": "/public", "value": true}] | 200 {"owner": null}
        PUT /v1/runbooks/r/traits | {"traits": ["HW_CPU_X86_VMX", "CUSTOM_A", "CUSTOM_A"]} | 204
        PUT /v1/runbooks/r/traits/HW_CPU_NONE | | 400 standard
        GET /v1/runbooks/r/traits | | 200 {"traits": ["CUSTOM_A", "HW_CPU_X86_VMX"]}
    "##,
    );
}

#[test]
fn passwords_are_masked_in_keys_lists_and_command_lines() {
    play(
        r##"
        POST /v1/nodes | {"driver": "fake-hardware", "driver_info": {"a": [{"Token": 1}], "b": "x password=p y", "snmp_auth_key": "k"}} | 201 {"driver_info": {"a": [{"Token": "******"}], "b": "x password=****** y", "snmp_auth_key": "******"}}
        POST /v1/nodes | {"driver": "fake-hardware", "instance_info": {"configdrive": {"a": 1}}, "extra": {"password": "p"}} | 201 {"instance_info": {"configdrive": "******"}, "extra": {"password": "p"}}
    "##,
    );
}

#[test]
fn pages_follow_their_order_and_end() {
    play(
        r##"
        POST /v1/chassis | {"description": "b"} | 201
        POST /v1/chassis | {"description": "c"} | 201
        POST /v1/chassis | {"description": "a"} | 201
        GET /v1/chassis?limit=2&sort_key=description&sort_dir=desc | | 200 {"chassis": [{"description": "c"}, {"description": "b"}]}
        GET </next> | | 200 {"chassis": [{"description": "a"}], "next": "(absent)"}
        GET /v1/chassis?marker=#9 | | 404
    "##,
    );
}

#[test]
fn a_lost_database_keeps_only_the_conductor() {
    with_nodes(
        r##"
        POST /v1/chassis | {} | 201
        POST /v1/allocations | {"resource_class": "small"} | 201
        POST /admin/restart | {"database": "lose"} | 200
        GET /v1/chassis | | 200 {"chassis": []}
        GET /v1/allocations | | 200 {"allocations": []}
        GET /v1/conductors | | 200 {"conductors": [{"hostname": "conductor.test", "alive": true}]}
    "##,
    );
}
