"""Every verb, and every other change, while a node waits for its agent."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rig.differential.stories import machine
from rig.differential.stories.verbs import ARGUMENTS, VERBS
from rig.differential.story import (
    Fail,
    Hold,
    Json,
    Release,
    Steps,
    Story,
    Until,
    add,
    delete,
    get,
    patch,
    put,
    remove,
    uid,
    verb,
)

NODE = "/v1/nodes/n1"
BURN_IN = {"service_steps": [{"interface": "deploy", "step": "burnin_cpu"}]}


@dataclass(frozen=True)
class Wait:
    state: str
    origin: Callable[[], Steps]
    verb: str
    arguments: Json
    # The agent's step, if it runs one here.
    step: str | None
    success: str
    failure: str
    # The verbs that end the wait.
    exits: tuple[str, ...] = ("abort",)

    def reach(self, hold: str) -> Steps:
        yield from self.origin()
        yield Hold(hold)
        yield verb("n1", self.verb, **self.arguments)
        yield Until("n1", self.state, None if hold == "boot" else hold)


TEAR_DOWN = ("abort", "deleted", "undeploy")
ERASE, WRITE, BURN = "erase_devices_metadata", "write_image", "burnin_cpu"
WAITS = (
    Wait("inspect wait", machine.manageable, "inspect", {}, None, "manageable", "inspect failed"),
    Wait("clean wait", machine.manageable, "provide", {}, ERASE, "available", "clean failed"),
    Wait(
        "wait call-back",
        machine.available,
        "active",
        {},
        WRITE,
        "active",
        "deploy failed",
        TEAR_DOWN,
    ),
    Wait(
        "service wait",
        machine.adopted,
        "service",
        BURN_IN,
        BURN,
        "active",
        "service failed",
        TEAR_DOWN,
    ),
)
SAMPLED_EXITS = (("clean wait", "abort"), ("wait call-back", "deleted"))


def refusals(wait: Wait) -> Steps:
    """None of these keeps the operation from ending well."""
    yield from wait.reach("boot")
    for target in (*VERBS, "fail", "done", "wait", "hold"):
        if target not in wait.exits:
            yield verb("n1", target, **ARGUMENTS.get(target, {}))
    too_early = {"inspect wait": 40, "wait call-back": 109}.get(wait.state, 12)
    yield verb("n1", "abort", at=too_early)
    for at in (38, 39):
        yield get(f"{NODE}/states", at=at)
        yield patch(NODE, [add("/extra/at", at)], at=at)
        yield patch(f"/v1/ports/{uid(2)}", [add("/extra/at", at)], at=at)
    yield get(f"/v1/nodes?provision_state={wait.state.replace(' ', '%20')}")
    yield patch(f"/v1/ports/{uid(2)}", [add("/pxe_enabled", True)])
    yield patch(NODE, [remove("/instance_uuid")])
    yield put(f"{NODE}/traits/CUSTOM_A")
    yield put(f"{NODE}/states/boot_mode", {"target": "uefi"})
    yield put(f"{NODE}/states/power", {"target": "power on"})
    yield delete(NODE)
    yield Release("boot")
    yield Until("n1", wait.success)


def ended(wait: Wait, hold: str, target: str) -> Steps:
    yield from wait.reach(hold)
    yield verb("n1", target)
    yield get(NODE)
    yield put(f"{NODE}/states/power", {"target": "power off"})
    yield delete(NODE)


def in_maintenance(wait: Wait) -> Steps:
    yield from wait.reach("boot")
    yield put(f"{NODE}/maintenance")
    yield patch(NODE, [remove("/instance_uuid")])
    yield put(f"{NODE}/states/power", {"target": "power off"})
    yield get(NODE)
    yield delete(NODE)


def failed(wait: Wait, step: str) -> Steps:
    yield from wait.origin()
    yield Fail(step)
    yield verb("n1", wait.verb, **wait.arguments)
    yield Until("n1", wait.failure)
    yield verb("n1", "abort")
    yield verb("n1", "manage")
    yield get(NODE)


def stories() -> Iterator[Story]:
    for wait in WAITS:
        name = wait.state.replace(" ", "-")
        yield Story(f"{name}-refusals", refusals(wait), "metal3")
        yield Story(f"{name}-maintenance", in_maintenance(wait), "metal3", sample=False)
        for target in wait.exits:
            steps = ended(wait, "boot", target)
            yield Story(
                f"{name}-{target}", steps, "metal3", sample=(wait.state, target) in SAMPLED_EXITS
            )
        if wait.step:
            steps = ended(wait, wait.step, "abort")
            yield Story(f"{name}-abort-in-step", steps, "metal3", sample=False)
            yield Story(f"{name}-failed", failed(wait, wait.step), "metal3", sample=False)
