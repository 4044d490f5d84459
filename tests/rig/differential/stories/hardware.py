"""BIOS settings, firmware and RAID, in cleaning and in servicing, as Metal3 asks for them."""

from collections.abc import Iterator

from rig.differential.stories import machine
from rig.differential.stories.agent_flows import NODE, VIRTUAL_MEDIA
from rig.differential.stories.flows import step
from rig.differential.story import (
    Equip,
    Json,
    Steps,
    Story,
    Until,
    add,
    get,
    given,
    patch,
    put,
    verb,
)

REDFISH = {"bios_interface": "redfish", "firmware_interface": "redfish"}


def bios(**values: Json) -> Json:
    settings = [{"name": name, "value": value} for name, value in values.items()]
    return step("bios.apply_configuration", args={"settings": settings})


def firmware(*components: str) -> Json:
    updates = [{"component": name, "url": f"<files>/{name}-2.bin"} for name in components]
    return step("firmware.update", args={"settings": updates})


def readings() -> Steps:
    yield get(f"{NODE}/bios?detail=true")
    yield get(f"{NODE}/firmware")


def cleaned(*steps: Json, end: str = "manageable", **fields: Json) -> Steps:
    yield Equip()
    yield from given(machine.manageable(**REDFISH, **fields))
    yield from readings()
    yield verb("n1", "clean", clean_steps=steps)
    yield Until("n1", end)
    yield from readings()


def serviced(*steps: Json, end: str = "active", **fields: Json) -> Steps:
    yield Equip()
    yield from given(machine.adopted(**REDFISH, **fields))
    yield verb("n1", "service", service_steps=steps)
    yield Until("n1", end)
    yield from readings()
    if end == "service failed":
        yield verb("n1", "abort")
        yield patch(NODE, [add("/maintenance", False)])
        yield verb("n1", "abort")
        yield get(NODE)


def software_raid() -> Steps:
    yield from given(machine.manageable(raid_interface="redfish"))
    yield patch(NODE, [add("/raid_interface", "agent")])
    disk = {"controller": "software", "raid_level": "1", "size_gb": "MAX", "is_root_volume": True}
    yield put(f"{NODE}/states/raid", {"logical_disks": [disk]})
    clear = [step("raid.delete_configuration"), step("deploy.erase_devices_metadata")]
    for steps in ([*clear, step("raid.create_configuration")], clear):
        yield verb("n1", "clean", clean_steps=steps)
        yield Until("n1", "manageable")


def stories() -> Iterator[Story]:
    change, refused = bios(ProcTurboMode="Disabled", NumCores=2), bios(ProcTurboMode="Sometimes")
    for name, steps in {
        "bios": cleaned(change),
        "bios-as-it-is": cleaned(bios(ProcTurboMode="Enabled", NumCores="4")),
        "bios-refused": cleaned(refused, end="clean failed"),
        "bios-no-number": cleaned(bios(NumCores="many"), end="clean failed"),
        "firmware": cleaned(firmware("bios")),
        "bios-and-firmware": cleaned(change, firmware("bmc", "bios"), **VIRTUAL_MEDIA),
        "software-raid": software_raid(),
        "bios-serviced": serviced(change),
        "bios-as-it-is-serviced": serviced(bios(ProcTurboMode="Enabled")),
        "bios-refused-in-service": serviced(refused, end="service failed"),
        "bios-refused-on-virtual-media": serviced(refused, end="service failed", **VIRTUAL_MEDIA),
        "bmc-serviced": serviced(firmware("bmc")),
        "both-serviced": serviced(change, firmware("bios"), **VIRTUAL_MEDIA),
    }.items():
        yield Story(name, steps, "metal3", sample=name == "bios-refused-in-service")
