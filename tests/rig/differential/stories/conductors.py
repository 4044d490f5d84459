"""Conductor groups that have no conductor."""

from collections.abc import Iterator

from rig.differential.stories.lab import mac
from rig.differential.story import (
    Steps,
    Story,
    Strand,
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

NODE = "/v1/nodes/n1"


def unknown_group() -> Steps:
    yield enroll(1, conductor_group="lost")
    yield enroll(2)
    yield patch("/v1/nodes/n2", [add("/conductor_group", "lost")])
    yield get("/v1/nodes/detail")


def stranded() -> Steps:
    yield Strand({"uuid": uid(1), "name": "n1", "driver": "fake-hardware"})
    yield get("/v1/nodes/detail?conductor_group=lost")
    yield get("/v1/nodes?conductor=conductor.test")
    for tail in ("states", "validate", "states/console", "management/boot_device", "vifs", "bios"):
        yield get(f"{NODE}/{tail}")
    yield get(f"{NODE}/vendor_passthru/methods")
    yield verb("n1", "manage")
    yield put(f"{NODE}/states/power", {"target": "power on"})
    yield put(f"{NODE}/states/raid", {})
    yield put(f"{NODE}/maintenance")
    yield put(f"{NODE}/traits/CUSTOM_A")
    yield post("/v1/ports", {"node_uuid": uid(1), "address": mac(1)})
    yield post("/v1/portgroups", {"node_uuid": uid(1)})
    yield patch(NODE, [add("/extra/a", 1)])
    yield delete(NODE)
    yield get(NODE)
    yield patch(NODE, [add("/conductor_group", "")])
    yield verb("n1", "manage")
    yield get(NODE)


def stories() -> Iterator[Story]:
    yield Story("unknown-group", unknown_group())
    yield Story("stranded", stranded())
