"""Every verb, power change, patch and deletion, in every state that fake-hardware reaches."""

import itertools
from collections.abc import Iterator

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
    given,
    patch,
    post,
    put,
    remove,
    uid,
    verb,
)

# Each with its first version.
VERBS = {
    **{"active": 1, "rebuild": 1, "deleted": 1, "manage": 4, "provide": 4, "inspect": 6},
    **{"abort": 13, "clean": 15, "adopt": 17, "rescue": 38, "unrescue": 38, "deploy": 73},
    **{"undeploy": 73, "unhold": 85, "service": 87},
}
LOG = {"interface": "vendor", "step": "log_passthrough"}
NO_STEP: Json = {"interface": "deploy", "step": "none"}
ARGUMENTS: dict[str, Json] = {
    "clean": {"clean_steps": [LOG]},
    "service": {"service_steps": [LOG]},
    "rescue": {"rescue_password": "open"},
}
# Ironic crashes on `rebuild` without an image. It fetches none whose type it is told.
IMAGE = {"image_source": "<ironic>/image", "image_type": "whole-disk"}
Move = str | tuple[str, Json]
ACTIVE = ("manage", "adopt")
TEAR_DOWN = "deleted undeploy"
# The way to each state, and the verbs that may lead out of it. Each of those needs a new node.
STATES: dict[str, tuple[tuple[Move, ...], str]] = {
    "enroll": ((), "manage"),
    "manageable": (("manage",), "provide inspect clean adopt"),
    "available": (("manage", "provide"), "manage active deploy"),
    "active": (ACTIVE, f"rebuild rescue service {TEAR_DOWN}"),
    "rescue": ((*ACTIVE, "rescue"), f"rescue unrescue {TEAR_DOWN}"),
    "clean-failed": (("manage", ("clean", {"clean_steps": [NO_STEP]})), "manage"),
    "service-failed": (
        (*ACTIVE, ("service", {"service_steps": [NO_STEP]})),
        f"abort rescue service {TEAR_DOWN}",
    ),
    "service-wait": (
        (*ACTIVE, ("service", {"service_steps": [LOG | {"step": "trigger_servicewait"}]})),
        f"abort {TEAR_DOWN}",
    ),
    "deploy-failed": (
        (
            "manage",
            "provide",
            ("active", {"deploy_steps": [NO_STEP | {"args": {}, "priority": 5}]}),
        ),
        f"active deploy rebuild {TEAR_DOWN}",
    ),
}
SAMPLED = ("enroll", "manageable", "available", "active", "clean-failed", "service-wait")
POWER = ("power on", "power on", "rebooting", "soft power off", "soft rebooting", "power off")
# The states in which each can be set, and makes a difference.
MARKS = {
    "maintenance": [state for state in STATES if state != "service-failed"],
    "protected": ["active", "rescue", "deploy-failed"],
    "retired": ["enroll", "manageable", "active", "rescue", "clean-failed", "deploy-failed"],
}


def move(node: str, how: Move, at: int = LATEST) -> Request:
    target, arguments = (how, ARGUMENTS.get(how, {})) if isinstance(how, str) else how
    return verb(node, target, at, **arguments)


def node_in(state: str, number: int, mark: str | None = None) -> Steps:
    way = [move(f"n{number}", how) for how in STATES[state][0]]
    yield from given([enroll(number, instance_info=IMAGE), *way])
    if mark == "maintenance":
        yield from given([put(f"/v1/nodes/n{number}/maintenance")])
    elif mark:
        yield from given([patch(f"/v1/nodes/n{number}", [add(f"/{mark}", True)])])


def every_verb(state: str, mark: str | None) -> Steps:
    exits = STATES[state][1].split()
    yield from node_in(state, 1, mark)
    yield get("/v1/nodes/n1")
    yield from (move("n1", target) for target in VERBS if target not in exits and not mark)
    yield patch(
        "/v1/nodes/n1", [add("/deploy_interface", "fake"), add("/raid_interface", "no-raid")]
    )
    yield patch("/v1/nodes/n1", [add("/conductor_group", ""), add("/resource_class", "a")])
    yield patch("/v1/nodes/n1", [add("/resource_class", "b")])
    for flag in () if mark else ("protected", "retired"):
        yield from (patch("/v1/nodes/n1", [add(f"/{flag}", value)]) for value in (True, False))
    for target in ("power on", "power off"):
        yield put("/v1/nodes/n1/states/power", {"target": target})
        yield get("/v1/nodes/n1/states")
    yield patch("/v1/nodes/n1", [add("/instance_uuid", uid(900)), add("/owner", "o")])
    yield delete("/v1/nodes/n1")
    yield patch("/v1/nodes/n1", [remove("/instance_uuid")])
    yield delete("/v1/nodes/n1")
    for number, target in enumerate(exits, 2):
        yield from node_in(state, number, mark)
        yield move(f"n{number}", target)
        yield get(f"/v1/nodes/n{number}")


def events(state: str) -> Steps:
    """The state machine's own events are no verbs, though the API's first check lets them by."""
    yield from node_in(state, 1)
    for target in ("delete", "fail", "done", "wait", "hold", "resume", "available", "", "MANAGE"):
        yield verb("n1", target)
    yield get("/v1/nodes/n1/states")


def versions() -> Steps:
    for number, (target, since) in enumerate(VERBS.items(), 1):
        fitting = [state for state, (_, exits) in STATES.items() if target in exits.split()]
        yield from node_in([*fitting, "enroll"][0], number)
        yield from (move(uid(number), target, at) for at in (since - 1, since) if at)
    for at in (1, 2, 10, 11):
        yield post("/v1/nodes", {"uuid": uid(100 + at), "driver": "fake-hardware"}, at=at)
    for at in (1, 2, 11, 12, 74, 75):
        yield get(f"/v1/nodes/{uid(101)}/states", at=at)
    yield get("/v1/nodes", at=1)
    yield from (verb(uid(101), target) for target in ("active", "rebuild"))


def power() -> Steps:
    yield enroll(1)
    yield enroll(2, disable_power_off=True)
    for node, target in itertools.product(("n1", "n2"), POWER):
        yield put(f"/v1/nodes/{node}/states/power", {"target": target})
        yield get(f"/v1/nodes/{node}/states")
    bodies: list[Json] = [{"target": each} for each in ("on", "", None, 5, "soft power off")]
    bodies += [{"target": "power on", "timeout": x} for x in (1, 0, -1, "2", "x", 1.5, None, True)]
    for body, at in itertools.product([*bodies, {"target": "power on", "a": 1}], (26, 27)):
        yield put("/v1/nodes/n1/states/power", body, at=at)
    yield get("/v1/nodes/n1")


DEPLOY_STEP = {"interface": "deploy", "step": "deploy", "args": {}, "priority": 100}
DRIVES: tuple[Json, ...] = (
    *("Y29uZmln", "<ironic>/drive", "not base64!", "", 5, [], {}, {"colour": 1}),
    *({"meta_data": []}, {"user_data": 5}, {"user_data": ["a"], "network_data": {}}),
)
BAD_STEPS: tuple[Json, ...] = (
    *(None, [], {}, "text", [5], [{}], [{"interface": "vendor"}], [LOG | {"interface": "none"}]),
    [LOG | {"args": []}],
    *([LOG | x] for x in ({"step": ""}, {"colour": 1}, {"priority": 1})),
    *([LOG | x] for x in ({"order": "1"}, {"order": -1}, {"execute_on_child_nodes": "yes"})),
)
# A state, a verb, its arguments, and the versions to try.
CALLS: tuple[tuple[str, str, Json, tuple[int, ...]], ...] = (
    *(("available", "active", {"configdrive": each}, (LATEST,)) for each in DRIVES),
    ("available", "active", {"configdrive": {"meta_data": {}}}, (55, 56)),
    ("available", "active", {"configdrive": {"vendor_data": {}}}, (58, 59)),
    ("available", "deploy", {"configdrive": "Y29uZmln"}, (LATEST,)),
    ("active", "rebuild", {"configdrive": "Y29uZmln"}, (34, 35)),
    ("available", "active", {"deploy_steps": [DEPLOY_STEP]}, (68, 69)),
    ("available", "deploy", {"deploy_steps": [DEPLOY_STEP]}, (LATEST,)),
    *(("available", "active", {"deploy_steps": each}, (LATEST,)) for each in BAD_STEPS[1:7]),
    *(("manageable", "clean", {"clean_steps": each}, (LATEST,)) for each in BAD_STEPS),
    *(("active", "service", {"service_steps": each}, (LATEST,)) for each in BAD_STEPS[:8]),
    ("manageable", "clean", ARGUMENTS["clean"] | {"disable_ramdisk": True}, (69, 70)),
    ("active", "service", ARGUMENTS["service"] | {"disable_ramdisk": True}, (107, 108)),
    *(("active", "rescue", {"rescue_password": each}, (LATEST,)) for each in (None, "", " ", 5)),
    *(("enroll", "manage", each, (LATEST,)) for each in ARGUMENTS.values()),
    *(
        ("enroll", "manage", {key: value}, (LATEST,))
        for key, value in (
            *(("configdrive", "YQ=="), ("deploy_steps", [DEPLOY_STEP]), ("colour", 1)),
            *(("disable_ramdisk", True), ("disable_ramdisk", False), ("disable_ramdisk", "x")),
            *(("runbook", "none"), ("runbook", 5), ("clean_steps", []), ("node_ident", "n1")),
        )
    ),
)


def arguments(state: str) -> Steps:
    calls = [call for call in CALLS if call[0] == state]
    for number, (_, target, fields, tried) in enumerate(calls, 1):
        yield from node_in(state, number)
        yield from (verb(f"n{number}", target, at, **fields) for at in tried)
    yield get("/v1/nodes?fields=provision_state,last_error,maintenance,instance_info")


def stories() -> Iterator[Story]:
    for state in STATES:
        yield Story(state, every_verb(state, None), sample=state in SAMPLED)
        for mark in [mark for mark, states in MARKS.items() if state in states]:
            yield Story(
                f"{state}-{mark}",
                every_verb(state, mark),
                sample=(state, mark) == ("active", "protected"),
            )
        yield Story(f"{state}-events", events(state), sample=False)
    for state in dict.fromkeys(call[0] for call in CALLS):
        yield Story(f"arguments-{state}", arguments(state), sample=state != "available")
    yield Story("versions", versions())
    yield Story("power", power())
