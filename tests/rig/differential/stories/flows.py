"""What each operation does to fake-hardware: its steps, its marks on the node and its history."""

from collections.abc import Iterable, Iterator

from rig.differential.story import (
    LATEST,
    Json,
    Steps,
    Story,
    add,
    delete,
    enroll,
    get,
    patch,
    post,
    put,
    uid,
    verb,
)

IMAGE = {"image_source": "file:///no/such/image"}


def step(full_name: str, **more: Json) -> Json:
    interface, name = full_name.split(".")
    return {"interface": interface, "step": name, **more}


def look(node: str) -> Steps:
    yield get(f"/v1/nodes/{node}")
    yield get(f"/v1/nodes/{node}/history?detail=true")


def node_after(number: int, verbs: str, **fields: Json) -> Steps:
    yield enroll(number, **fields)
    yield from (verb(f"n{number}", target) for target in verbs.split())


def life() -> Steps:
    info = IMAGE | {"project_id": "tenant"}
    yield enroll(1, instance_info=info, instance_uuid=uid(9), boot_mode="bios")
    yield put("/v1/nodes/n1/states/console", {"enabled": True})
    owned = {"node_uuid": uid(1), "volume_type": "iscsi", "boot_index": 0, "volume_id": "v"}
    yield post("/v1/volume/targets", owned)
    moves: list[tuple[str, Json]] = [
        *(("manage", {}), ("inspect", {}), ("provide", {})),
        *(("active", {"configdrive": {"user_data": "a"}}), ("rebuild", {})),
        *(("rescue", {"rescue_password": "open"}), ("unrescue", {}), ("deleted", {})),
    ]
    for target, arguments in moves:
        yield verb("n1", target, **arguments)
        yield get("/v1/nodes/n1")
    yield from look("n1")
    yield get("/v1/volume/targets")


def allocated() -> Steps:
    yield from node_after(1, "manage provide", resource_class="a", automated_clean=False)
    yield put("/v1/nodes/n1/states/power", {"target": "power off"})
    yield post("/v1/allocations", {"uuid": uid(9), "resource_class": "a"})
    yield from (verb("n1", target) for target in ("active", "deleted"))
    yield from look("n1")
    yield get("/v1/allocations")


def images() -> Steps:
    infos: list[Json] = [
        *({"image_source": source} for source in ("name", "ftp://a/b", uid(9), 5)),
        *(IMAGE | {"image_type": kind} for kind in ("partition", "other")),
        *(IMAGE | {"kernel": "k"}, {"image_source": "name", "image_type": "whole-disk"}),
        *({"traits": traits} for traits in (["CUSTOM_A"], "CUSTOM_A", [5], [])),
        {"project_id": "tenant", "traits": ["CUSTOM_A"]},
    ]
    for number, info in enumerate(infos, 1):
        yield from node_after(number, "manage provide active rebuild", instance_info=info)
        yield from node_after(100 + number, "manage adopt", instance_info=info)
    yield get("/v1/nodes/detail")


SETTINGS = {"settings": [{"name": "a", "value": 1}, {"name": "b", "value": "on"}]}
BIOS = step("bios.apply_configuration", args=SETTINGS)
LOG, STALL = step("vendor.log_passthrough"), step("vendor.trigger_servicewait")
UNKNOWN, HOLD = step("deploy.polish"), step("deploy.hold")
LISTS: tuple[list[Json], ...] = (
    [BIOS, BIOS | {"args": {"settings": [{"name": "b", "value": True}]}}],
    [BIOS, step("bios.factory_reset", order=1), step("bios.cache_bios_settings")],
    *([BIOS | {"args": args}] for args in ({}, {"settings": 5}, {"settings": [{"name": "a"}]})),
    [step("firmware.update", args={"settings": 5})],
    [step("raid.create_configuration"), step("raid.delete_configuration")],
    [step("power.power_on"), HOLD, step("deploy.wait")],
    [step("power.power_on"), LOG | {"args": {"a": 1}}],
    [step("deploy.deploy")],
    [UNKNOWN | {"execute_on_child_nodes": True}],
    [LOG, UNKNOWN],
    [LOG],
)


def listed(target: str, lists: Iterable[list[Json]], **arguments: Json) -> Steps:
    way = "manage" if target == "clean" else "manage adopt"
    for number, steps in enumerate(lists, 1):
        yield from node_after(number, way)
        given: Json = arguments | {f"{target}_steps": steps}
        yield verb(f"n{number}", target, **given)
        yield from look(f"n{number}")
        yield get(f"/v1/nodes/n{number}/bios")


def holds() -> Steps:
    """Only service steps that fail validation keep their holds and waits."""
    unchecked = step("raid.delete_configuration")
    calls: list[tuple[list[Json], str]] = [
        ([HOLD, UNKNOWN], "abort unhold"),
        ([HOLD, HOLD, unchecked], "unhold unhold abort"),
        ([HOLD, STALL, UNKNOWN], "unhold deleted"),
        ([HOLD, UNKNOWN], "service"),
        ([step("deploy.wait"), UNKNOWN], "unhold abort deleted"),
        ([STALL, UNKNOWN], "deleted manage adopt service"),
    ]
    for number, (steps, verbs) in enumerate(calls, 1):
        node = f"n{number}"
        yield from node_after(number, "manage adopt")
        yield verb(node, "service", service_steps=steps)
        for target in verbs.split():
            yield get(f"/v1/nodes/{node}")
            yield verb(node, target, service_steps=[LOG] if target == "service" else None)
        yield from look(node)
    yield from node_after(20, "manage adopt")
    yield verb("n20", "service", service_steps=[HOLD, UNKNOWN])
    yield verb("n20", "unhold", at=84)


def family() -> Steps:
    yield from node_after(1, "manage adopt")
    yield enroll(2, parent_node=uid(1))
    yield enroll(3, parent_node=uid(1), driver_info={"has_dedicated_power_supply": True})
    powers = get("/v1/nodes?include_children=true&fields=name,power_state,driver_internal_info")
    for node, target in (
        *(("n3", "power on"), ("n2", "power on"), ("n1", "soft power off")),
        *(("n1", "power off"), ("n1", "power on"), ("n1", "power off"), ("n2", "rebooting")),
    ):
        yield put(f"/v1/nodes/{node}/states/power", {"target": target})
        yield powers
    off = step("power.power_off", execute_on_child_nodes=True)
    for only in ([uid(99)], ["n3"], [uid(3)], []):
        steps = [off | {"limit_child_node_execution": only}, step("raid.delete_configuration")]
        yield verb("n1", "service", service_steps=steps)
        yield powers


def templates() -> Steps:
    core = step("deploy.deploy", args={})
    for name, steps in (
        ("CUSTOM_OFF", [core | {"priority": 0}]),
        ("CUSTOM_TOO", [core | {"priority": 0}]),
        ("CUSTOM_CORE", [core | {"priority": 5}]),
        ("CUSTOM_ELSE", [UNKNOWN | {"args": {}, "priority": 5}]),
    ):
        yield post("/v1/deploy_templates", {"name": name, "steps": steps})
    wishes = ("OFF", "OFF TOO", "CORE", "ELSE", "NONE")
    for number, wish in enumerate(wishes, 1):
        traits = [f"CUSTOM_{name}" for name in wish.split()]
        yield from node_after(number, "manage provide", instance_info={"traits": traits})
        yield put(f"/v1/nodes/n{number}/traits", {"traits": traits})
        yield verb(f"n{number}", "active")
        yield from look(f"n{number}")
    yield from node_after(10, "manage provide")
    for steps in (
        [core | {"priority": "0"}],
        [core | {"priority": 0}] * 2,
        [core | {"priority": 0, "args": {"a": 1}}],
        [core | {"priority": 0}, HOLD | {"args": {}, "priority": 5}],
    ):
        yield verb("n10", "active", deploy_steps=steps)
    yield from look("n10")


def runbooks() -> Steps:
    for number, (name, steps, bare) in enumerate(
        (("CUSTOM_A", [BIOS, LOG], False), ("CUSTOM_B", [UNKNOWN], True)), 8
    ):
        ordered = [each | {"order": 5 - n} for n, each in enumerate(steps)]
        runbook = {"uuid": uid(number), "name": name, "steps": ordered, "disable_ramdisk": bare}
        yield post("/v1/runbooks", runbook)
    yield from node_after(1, "manage")
    yield from (verb("n1", "clean", at, runbook="CUSTOM_A") for at in (91, 92, LATEST))
    yield put("/v1/nodes/n1/traits", {"traits": ["CUSTOM_A", "CUSTOM_B"]})
    yield verb("n1", "clean", runbook="CUSTOM_A")
    yield verb("n1", "clean", 92, runbook="CUSTOM_A", clean_steps=[LOG])
    yield verb("n1", "clean", 92, runbook="CUSTOM_C")
    yield verb("n1", "adopt", 92, runbook="CUSTOM_A")
    yield verb("n1", "clean", 92, runbook=uid(9))
    yield from look("n1")
    yield verb("n1", "manage")
    yield put(f"/v1/runbooks/{uid(8)}/traits/CUSTOM_C")
    yield verb("n1", "clean", runbook="CUSTOM_A")
    yield put("/v1/nodes/n1/traits/CUSTOM_C")
    yield verb("n1", "clean", runbook="CUSTOM_A")
    yield verb("n1", "adopt")
    yield from (verb("n1", "service", at, runbook="CUSTOM_A") for at in (107, 108))
    yield from look("n1")
    yield get("/v1/nodes/n1/bios")


def lost_interfaces() -> Steps:
    yield from node_after(1, "manage inspect adopt", inspect_interface="no-inspect")
    yield verb("n1", "rescue", rescue_password="open")
    yield put("/v1/nodes/n1/maintenance")
    yield patch("/v1/nodes/n1", [add("/rescue_interface", "no-rescue")])
    yield delete("/v1/nodes/n1/maintenance")
    yield verb("n1", "unrescue")
    yield from look("n1")
    yield verb("n1", "rescue", rescue_password="open")
    yield get("/v1/nodes/n1")


def raw_commands() -> Steps:
    raw = step("vendor.send_raw", args={"raw_bytes": "0x00"})
    yield from listed("clean", [[raw], [LOG, raw], [step("deploy.send_raw")]])
    yield from node_after(9, "manage adopt")
    yield verb("n9", "service", service_steps=[raw])
    yield get("/v1/nodes/n9")


def stories() -> Iterator[Story]:
    for story in (life, allocated, images, holds, family, templates, runbooks, lost_interfaces):
        yield Story(story.__name__.replace("_", "-"), story(), sample=story in (life, runbooks))
    yield Story("raw-commands", raw_commands())
    for target in ("clean", "service"):
        yield Story(f"{target}-steps", listed(target, LISTS), sample=False)
    # Service steps that need a ramdisk would leave the node in `servicing` for ever.
    for target, lists in (("clean", LISTS), ("service", [[LOG], [HOLD]])):
        yield Story(f"{target}-bare", listed(target, lists, disable_ramdisk=True), sample=False)
