"""What each operation does to a node with a BMC and an agent."""

from collections.abc import Iterator

from rig.differential.stories import machine
from rig.differential.stories.flows import HOLD, UNKNOWN, step
from rig.differential.story import (
    Fail,
    Hold,
    Json,
    Release,
    Steps,
    Story,
    Until,
    add,
    enroll,
    get,
    patch,
    verb,
)

NODE = "/v1/nodes/n1"
VIRTUAL_MEDIA = {"boot_interface": "redfish-virtual-media"}


def through(state: str, held: str, end: str, target: str, **arguments: Json) -> Steps:
    """Sends a verb, and looks at the node in one of the agent's steps and at the end."""
    yield Hold(held)
    yield verb("n1", target, **arguments)
    yield Until("n1", state, held)
    yield Release(held)
    yield Until("n1", end)


def life(**fields: Json) -> Steps:
    yield from machine.manageable(instance_info=machine.IMAGE, **fields)
    yield from through("clean wait", "erase_devices_metadata", "available", "provide")
    extra = [HOLD | {"priority": 90}, step("deploy.inject_files", priority=70)]
    extra = [each | {"args": {}} for each in extra]
    yield from through("wait call-back", "inject_files", "active", "active", deploy_steps=extra)
    yield from through("clean wait", "erase_devices_metadata", "available", "deleted")


def manual_steps() -> Steps:
    yield from machine.manageable()
    yield verb("n1", "clean", clean_steps=[HOLD], disable_ramdisk=True)
    yield get(NODE)
    steps = [HOLD, step("deploy.erase_pstore")]
    yield from through("clean wait", "erase_pstore", "manageable", "clean", clean_steps=steps)
    yield verb("n1", "clean", clean_steps=[UNKNOWN])
    yield Until("n1", "clean failed")


def deferred_abort() -> Steps:
    yield from machine.available()
    yield Hold("inject_files")
    yield verb("n1", "active", deploy_steps=[step("deploy.inject_files", priority=90, args={})])
    yield Until("n1", "wait call-back", "inject_files")
    yield verb("n1", "abort")
    yield get(NODE)
    yield Release("inject_files")
    yield Until("n1", "deploy failed")


def failed_write(**fields: Json) -> Steps:
    yield from machine.available(**fields)
    yield Fail("write_image")
    yield verb("n1", "active")
    yield Until("n1", "deploy failed")


def unknown_steps() -> Steps:
    yield from machine.available()
    yield verb("n1", "active", deploy_steps=[UNKNOWN | {"priority": 90, "args": {}}])
    yield Until("n1", "deploy failed")


def second_service() -> Steps:
    """After a failure in the agent, Ironic takes the next servicing's boot for the step's end."""
    yield from machine.adopted()
    yield Fail("burnin_cpu")
    for end in ("service failed", "active"):
        yield verb("n1", "service", service_steps=[step("deploy.burnin_cpu")])
        yield Until("n1", end)


def serviced(**fields: Json) -> Steps:
    yield from machine.adopted(**fields)
    yield verb("n1", "service", service_steps=[step("power.reboot"), HOLD])
    yield get(NODE)
    steps = [step("deploy.burnin_cpu")]
    yield from through("service wait", "burnin_cpu", "active", "service", service_steps=steps)
    yield from through("wait call-back", "write_image", "active", "rebuild")


def aborted(**fields: Json) -> Steps:
    yield from machine.available(**fields)
    yield Hold("write_image")
    yield verb("n1", "active")
    yield Until("n1", "wait call-back", "write_image")
    yield verb("n1", "abort")
    yield get(NODE)


def failed_erase(**fields: Json) -> Steps:
    yield from machine.manageable(**fields)
    yield Fail("erase_devices_metadata")
    yield verb("n1", "provide")
    yield Until("n1", "clean failed")


def custom_agent() -> Steps:
    yield from machine.available(deploy_interface="custom-agent", instance_info={})
    steps = [step("deploy.inject_files", priority=110, args={})]
    steps += [step("deploy.write_image", priority=70, args={})]
    yield from through("wait call-back", "write_image", "active", "active", deploy_steps=steps)


def live_image() -> Steps:
    live = {"boot_iso": machine.URLS["live_iso"]}
    yield from machine.available(instance_info=live, **VIRTUAL_MEDIA)
    yield verb("n1", "active")
    yield get(NODE)
    yield patch(NODE, [add("/deploy_interface", "ramdisk")])
    for target in ("active", "rebuild", "deleted"):
        yield verb("n1", target)
        yield get(NODE)


def fake_hardware() -> Steps:
    yield enroll(1, deploy_interface="fake", inspect_interface="fake")
    for target in ("manage", "inspect", "provide", "active", "deleted"):
        yield verb("n1", target)
        yield get(NODE)
    yield get(f"{NODE}/history")


def stories() -> Iterator[Story]:
    yield Story("fake-hardware", fake_hardware(), "metal3")
    for name, steps in {
        "life": life(),
        "life-on-virtual-media": life(**VIRTUAL_MEDIA),
        "life-off-the-fast-track": life(driver_info=machine.DRIVER_INFO | {"fast_track": False}),
        "manual-steps": manual_steps(),
        "deferred-abort": deferred_abort(),
        "failed-write-on-virtual-media": failed_write(**VIRTUAL_MEDIA),
        "unknown-steps": unknown_steps(),
        "second-service": second_service(),
        "serviced-on-virtual-media": serviced(**VIRTUAL_MEDIA),
        "aborted-on-virtual-media": aborted(**VIRTUAL_MEDIA),
        "failed-erase-on-virtual-media": failed_erase(**VIRTUAL_MEDIA),
        "custom-agent": custom_agent(),
        "live-image": live_image(),
    }.items():
        yield Story(name, steps, "metal3", sample=False)
