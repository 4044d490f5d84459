"""Rules that span fields or records, and the small resources that belong to another."""

from collections.abc import Iterator

from rig.differential.stories import lab
from rig.differential.stories.inspection_rules import rules
from rig.differential.stories.lab import NOWHERE, STEP, mac
from rig.differential.stories.resources import SWITCH, TRAITS, VTEP
from rig.differential.stories.values import without
from rig.differential.stories.verbs import LOG, NO_STEP, node_in
from rig.differential.story import (
    LATEST,
    Json,
    Request,
    Steps,
    Story,
    add,
    delete,
    enroll,
    get,
    patch,
    post,
    put,
    remove,
    uid,
    verb,
)


def change(path: str, at: int = LATEST, **fields: Json) -> Request:
    return patch(f"/v1/{path}", [add(f"/{key}", value) for key, value in fields.items()], at=at)


def port(number: int, at: int = LATEST, **fields: Json) -> Request:
    usual = {"uuid": uid(number), "address": mac(number), "node_uuid": uid(1)}
    return post("/v1/ports", usual | fields, at=at)


def group(number: int, **fields: Json) -> Request:
    return post("/v1/portgroups", {"uuid": uid(number), "node_uuid": uid(1), **fields})


def allocate(number: int, **fields: Json) -> Steps:
    yield post("/v1/allocations", {"uuid": uid(number), **fields})
    yield get(f"/v1/allocations/{uid(number)}")


def deletion() -> Steps:
    yield from lab.furnish()
    yield enroll(20, parent_node="n1")
    yield enroll(21, parent_node="n20")
    yield delete(f"/v1/chassis/{lab.CHASSIS}")
    yield delete("/v1/portgroups/group")
    for at in (24, 25):
        yield patch("/v1/nodes/n1", [remove("/chassis_uuid")], at=at)
    yield from (change("nodes/n1", parent_node=each) for each in ("n1", uid(1), "n21", None))
    yield from (delete(f"/v1/nodes/{each}") for each in ("n20", "n21", "n1"))
    for each in ("ports", "portgroups", "volume/connectors", "volume/targets"):
        yield get(f"/v1/{each}")
    yield get("/v1/nodes?include_children=true")


def nodes() -> Steps:
    yield enroll(1, instance_uuid=uid(900), raid_interface="no-raid")
    yield enroll(2)
    yield from (change(f"nodes/{each}", instance_uuid=uid(900)) for each in ("n1", "n2"))
    yield change("nodes/n1", instance_uuid=uid(901))
    for query, at in (("true", 44), ("x", 45), ("false", 45), ("true", 45)):
        yield change(f"nodes/n1?reset_interfaces={query}", at, driver="fake-hardware")
    yield change("nodes/n1?reset_interfaces=true", owner="o")
    for at in (9, 10):
        for number, name in enumerate(("a_b", "A.b-c", "-a", "a" * 64, "a."), at * 10):
            yield change("nodes/n2", at, name=name)
            yield change(f"nodes/{uid(2)}", name="n2")
            yield post("/v1/nodes", {"driver": "fake-hardware", "name": f"{name}{number}"}, at=at)
    yield patch("/v1/nodes/n2", [add("/instance_info/display_name", "first")])
    yield patch("/v1/nodes/n2", [add("/instance_info/display_name", "second")])
    yield patch("/v1/nodes/n2", [add("/driver_info/password", "p")])
    yield patch("/v1/nodes/n2", [add("/driver_info/password", "******")])
    yield patch("/v1/nodes/n2", [add("/properties/capabilities", "boot_mode:bios")])
    yield from node_in("active", 3)
    for flag in ("protected", "retired"):
        yield change("nodes/n3", **{f"{flag}_reason": "early"}, at=LATEST)
        yield patch("/v1/nodes/n3", [add(f"/{flag}", True), add(f"/{flag}_reason", "why")])
        yield patch("/v1/nodes/n3", [add(f"/{flag}", False)])
    yield change("nodes/n3", instance_uuid=uid(902), instance_name="web", instance_info={"a": 1})
    yield verb("n3", "deleted")
    yield get("/v1/nodes/n3")


def maintenance() -> Steps:
    path, state = "/v1/nodes/n1/maintenance", "/v1/nodes/n1?fields=maintenance,maintenance_reason"
    yield enroll(1)
    bodies: list[Json] = [{"reason": each} for each in ("why", "", None, 5, "x" * 5000)]
    for body in (*bodies, None, {"colour": 1}, {"reason": "last"}):
        yield put(path, body)
        yield get(state)
    yield change("nodes/n1", maintenance=False)
    yield put(f"{path}?reason=query")
    yield get(state)
    yield from (delete(path), delete(path), get(state))


def traits_of(path: str) -> Steps:
    many = [f"CUSTOM_{number}" for number in range(51)]
    for trait in ("CUSTOM_B", "CUSTOM_B", *TRAITS):
        yield put(f"{path}/traits/{trait}")
    yield put(f"{path}/traits/CUSTOM_C", {"traits": []})
    yield put(f"{path}/traits/CUSTOM_D", {})
    yield from (delete(f"{path}/traits/{each}") for each in ("CUSTOM_B", "CUSTOM_B", "bad"))
    yield get(path)
    for traits in (["CUSTOM_A"] * 2, [], None, "CUSTOM_A", [5], ["bad"], many, many[:50]):
        yield put(f"{path}/traits", {"traits": traits})
        yield get(f"{path}/traits")
    yield put(f"{path}/traits", {"traits": [], "colour": 1})
    yield from (put(f"{path}/traits/{each}") for each in ("CUSTOM_1", "CUSTOM_MORE"))
    yield from (delete(f"{path}/traits"), delete(f"{path}/traits"), get(f"{path}/traits"))


def node_traits() -> Steps:
    yield enroll(1)
    yield from traits_of("/v1/nodes/n1")
    for wanted in (["CUSTOM_A"], "CUSTOM_A", []):
        yield change("nodes/n1", instance_info={"traits": wanted})
        yield get("/v1/nodes/n1/validate")


def runbook(name: str, at: int = LATEST, **fields: Json) -> Request:
    return post("/v1/runbooks", {"name": name, "steps": [LOG | {"order": 1}], **fields}, at=at)


def runbook_traits() -> Steps:
    yield runbook("book")
    yield from traits_of("/v1/runbooks/book")


def runbooks() -> Steps:
    yield runbook("plain", 111)
    yield runbook("CUSTOM_A", 111)
    yield runbook("both", owner="o", public=True)
    yield runbook("given", traits=["CUSTOM_A"])
    yield runbook("book")
    yield change("runbooks/CUSTOM_A", 111, name="CUSTOM_A", extra={"a": 1})
    yield change("runbooks/book", 111, name="other")
    yield change("runbooks/other", name="book")
    edits: tuple[Json, ...] = ({"owner": "o"}, {"public": False}, {"public": True}, {"owner": "o"})
    for edit in (*edits, {"owner": "o", "public": False}, {"owner": "o", "public": True}):
        yield change("runbooks/book", **edit)
    yield from node_in("manageable", 1)
    yield from node_in("active", 2)
    for prepare in ("nodes/n1", "nodes/n2", "runbooks/book"):
        yield verb("n1", "clean", runbook="book")
        yield put(f"/v1/{prepare}/traits/CUSTOM_A")
    for at, name in ((91, "CUSTOM_A"), (111, "CUSTOM_A"), (111, "book"), (112, "CUSTOM_A")):
        yield verb("n1", "clean", at, runbook=name)
    yield verb("n1", "clean", runbook="book", clean_steps=[LOG])
    yield verb("n1", "clean", runbook="book")
    yield verb("n2", "service", runbook="book")
    yield verb("n1", "provide", runbook="book")
    yield get("/v1/nodes/detail")


def ports() -> Steps:
    yield from (enroll(1), enroll(2))
    yield group(10, standalone_ports_supported=False)
    yield group(11, address=mac(30), physical_network="a")
    yield group(12)
    yield port(20, portgroup_uuid=uid(10), pxe_enabled=True)
    yield port(21, portgroup_uuid=uid(10))
    yield port(22, portgroup_uuid=uid(10), pxe_enabled=False, extra={"vif_port_id": "v"})
    yield change(f"ports/{uid(22)}", pxe_enabled=True)
    yield port(30)
    yield change(f"ports/{uid(30)}", portgroup_uuid=uid(10))
    for number, network in enumerate(("b", None, "a"), 23):
        yield port(number, portgroup_uuid=uid(11), physical_network=network)
    for number, network in enumerate(("a", "b", None), 26):
        yield port(number, portgroup_uuid=uid(12), physical_network=network)
    for at in (101, 102):
        yield change(f"ports/{uid(26)}", at, physical_network=f"net{at}")
    yield change(f"portgroups/{uid(12)}", physical_network="c")
    yield change(f"portgroups/{uid(12)}", standalone_ports_supported=False)
    yield change(f"portgroups/{uid(12)}", node_uuid=uid(2))
    yield change(f"ports/{uid(26)}", node_uuid=uid(2))
    yield patch(f"/v1/ports/{uid(26)}", [add("/extra/a", 1), remove("/portgroup_uuid")])
    yield port(31, node_ident="n1")
    yield post("/v1/ports", {"uuid": uid(32), "address": mac(32), "node_ident": "n1"}, at=93)
    yield post("/v1/ports", {"uuid": uid(33), "address": mac(33), "node_ident": "n1"}, at=94)
    yield post("/v1/ports", {"address": mac(34), "node_ident": "n9"})
    yield port(35, is_smartnic=True, local_link_connection=SWITCH)
    yield port(36, is_smartnic=True, local_link_connection={"port_id": "p", "hostname": "h"})
    yield change(f"ports/{uid(36)}", local_link_connection={})
    for at in (63, 64):
        yield port(at, at, local_link_connection={"network_type": "unmanaged"})
        yield patch(
            f"/v1/ports/{uid(30)}", [add("/local_link_connection/network_type", "unmanaged")], at=at
        )
    for at in (89, 90, 104, 105):
        yield port(at, at, local_link_connection=VTEP)
        yield get(f"/v1/ports/{uid(90)}", at=at)
    yield get("/v1/ports/detail")


def attached(state: str) -> Steps:
    """What may change around a node depends on its state, its power and its maintenance."""
    yield from node_in(state, 1)
    yield enroll(2)
    owned = {"node_uuid": uid(1)}
    marks = (
        put("/v1/nodes/n1/states/power", {"target": "power off"}),
        put("/v1/nodes/n1/states/power", {"target": "power on"}),
        put("/v1/nodes/n1/maintenance"),
    )
    for number, mark in zip((10, 20, 30), marks, strict=True):
        yield mark
        connector, target = uid(number + 2), uid(number + 3)
        yield from (port(number), group(number + 1))
        body = {"uuid": connector, "type": "iqn", "connector_id": str(number)}
        yield post("/v1/volume/connectors", body | owned)
        volume = {"uuid": target, "volume_type": "a", "volume_id": "b", "boot_index": number}
        yield post("/v1/volume/targets", volume | owned)
        edits: Json = {"pxe_enabled": False, "address": mac(number + 100), "name": f"p{number}"}
        edits |= {"physical_network": "a", "local_link_connection": SWITCH, "node_uuid": uid(2)}
        yield from (change(f"ports/{uid(number)}", **{key: x}) for key, x in edits.items())
        yield change(f"portgroups/{uid(number + 1)}", mode="1")
        yield change(f"portgroups/{uid(number + 1)}", node_uuid=uid(2))
        for record in (f"volume/connectors/{connector}", f"volume/targets/{target}"):
            yield change(record, extra={"a": 1})
            yield delete(f"/v1/{record}")


def allocations() -> Steps:
    """Ironic picks at random among the nodes that fit, so never more than one does."""
    for number in (1, 2, 3):
        yield from node_in("available", number)
        yield change(f"nodes/n{number}", resource_class="small", owner=f"o{number}")
    yield from allocate(10, resource_class="small")
    for number in (1, 2, 3):
        yield put(f"/v1/nodes/n{number}/states/power", {"target": "power off"})
    yield put("/v1/nodes/n1/traits/CUSTOM_A")
    yield from allocate(11, resource_class="small", traits=["CUSTOM_A"], name="first")
    yield from allocate(12, resource_class="small", traits=["CUSTOM_A"])
    yield from allocate(13, resource_class="small", owner="o2")
    yield put("/v1/nodes/n3/maintenance")
    yield from allocate(14, resource_class="small", candidate_nodes=["n3"])
    yield delete("/v1/nodes/n3/maintenance")
    yield get("/v1/nodes/detail")
    yield from (get(f"/v1/nodes/n1/allocation{x}") for x in ("", "?fields=name", "?fields=x"))
    yield from (change(f"nodes/{each}", owner="new") for each in ("n1", "n2"))
    yield change("nodes/n1", instance_uuid=uid(900))
    yield delete("/v1/nodes/n1")
    yield patch("/v1/nodes/n2", [remove("/instance_uuid")])
    yield from (change("allocations/first", at, extra={"a": 1}) for at in (56, 57))
    yield verb("n1", "active")
    yield delete("/v1/allocations/first")
    yield patch("/v1/nodes/n1", [remove("/instance_uuid")])
    yield verb("n1", "deleted")
    yield get("/v1/allocations")
    yield from allocate(15, resource_class="small", name="n3")
    yield delete("/v1/nodes/n3/allocation")
    yield get("/v1/nodes/detail")


def backfill() -> Steps:
    for number in (1, 2, 3):
        yield from node_in("active", number)
    yield change("nodes/n1", resource_class="small", instance_uuid=uid(900))
    yield from allocate(10, node="n1")
    yield post("/v1/allocations", {"node": "n1"})
    yield post("/v1/allocations", {"node": "n1"})
    yield from allocate(11, node="n2", resource_class="large")
    yield from allocate(12, node="n2", traits=["CUSTOM_A"])
    yield from allocate(13, node="n2", candidate_nodes=["n1"])
    yield from allocate(14, node="n3", owner="o")
    yield from allocate(900, resource_class="small")
    yield get("/v1/nodes/detail")
    yield from (put(f"/v1/nodes/{each}/maintenance") for each in ("n1", "n3"))
    yield delete(f"/v1/allocations/{uid(900)}")
    yield delete("/v1/nodes/n3")
    yield get("/v1/allocations")


def history() -> Steps:
    yield from node_in("clean-failed", 1)
    yield from node_in("active", 2)
    yield verb("n2", "service", service_steps=[NO_STEP])
    yield get("/v1/nodes/n2/history?detail=true")
    yield get("/v1/nodes/n1/history", keep={"event": "history/0/uuid"})
    for query in (
        *("detail=true", "detail=x", "limit=1", "limit=1&detail=true", "limit=0", "sort_dir=desc"),
        *("sort_key=severity", "sort_key=x", "marker=<event>", f"marker={NOWHERE}", "fields=uuid"),
    ):
        yield get(f"/v1/nodes/n1/history?{query}")
    yield from (get("/v1/nodes/n1/history/<event>", at=at) for at in (78, 112, 113, 114, 115))
    yield from (get(f"/v1/nodes/n2/history/{each}") for each in ("<event>", "name", "1"))


def events() -> Steps:
    event = {"event": "network.bind_port", "port_id": uid(1), "mac_address": mac(1), "status": "UP"}
    edits: list[Json] = [{key: each} for key in event for each in ("x", 5, None)]
    optional = ("device_id", "binding:host_id", "binding:vnic_type", "colour")
    edits += [{key: each} for key in optional for each in (uid(2), "x", None)]
    edits += [{"event": f"network.{each}_port"} for each in ("unbind", "delete")]
    lists: list[Json] = [[event], [], None, event, [5], *([without(event, key)] for key in event)]
    for listed in (*lists, *([event | edit] for edit in edits)):
        yield post("/v1/events", {"events": listed})
    yield post("/v1/events", {"events": [event], "colour": 1})
    yield from (post("/v1/events", {"events": [event]}, at=at) for at in (53, 54))


def templates() -> Steps:
    for number, step in enumerate((STEP, NO_STEP | {"args": {}}), 1):
        trait = f"CUSTOM_{number}"
        yield post("/v1/deploy_templates", {"name": trait, "steps": [step | {"priority": 5}]})
        yield from node_in("available", number)
        yield put(f"/v1/nodes/n{number}/traits/{trait}")
        yield change(f"nodes/n{number}", instance_info={"traits": [trait]})
        yield get(f"/v1/nodes/n{number}/validate")
        yield verb(f"n{number}", "active")
        yield get(f"/v1/nodes/n{number}")
    yield change("deploy_templates/CUSTOM_1", name="CUSTOM_2")


def stories() -> Iterator[Story]:
    for each in (
        *(deletion, nodes, maintenance, node_traits, runbook_traits, runbooks, ports),
        *(allocations, backfill, history, events, rules, templates),
    ):
        yield Story(each.__name__.replace("_", "-"), each())
    for state in ("enroll", "available", "active"):
        yield Story(f"attached-{state}", attached(state), sample=state == "active")
