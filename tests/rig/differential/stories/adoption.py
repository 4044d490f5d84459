"""What adoption checks, and what it does to a server that is in use."""

from collections.abc import Iterator

from rig.differential.stories.machine import DRIVER_INFO, IMAGE, URLS, available, manageable
from rig.differential.story import (
    Json,
    Steps,
    Story,
    add,
    delete,
    get,
    given,
    patch,
    post,
    put,
    verb,
)

N1 = "/v1/nodes/n1"
LIVE = {"boot_iso": URLS["live_iso"]}
VIRTUAL_MEDIA = {"boot_interface": "redfish-virtual-media"}
RAMDISK = {"deploy_interface": "ramdisk"}


def adopt() -> Steps:
    yield verb("n1", "adopt")
    for tail in ("", "/vmedia", "/management/boot_device"):
        yield get(N1 + tail)


def forget() -> Steps:
    """Takes the node away, and leaves its server as it is."""
    return given([put(f"{N1}/maintenance", {}), delete(N1)])


def live_image(*nodes: Json) -> Steps:
    """Each node in turn adopts a server that runs a live ISO."""
    yield from given(available(instance_info=LIVE, **RAMDISK, **VIRTUAL_MEDIA))
    yield from given([verb("n1", "active")])
    for fields in nodes:
        yield from forget()
        yield from given(manageable(**({"instance_info": LIVE} | VIRTUAL_MEDIA | fields)))
        yield from adopt()


def drives(**fields: Json) -> Steps:
    yield from given(manageable(instance_info=IMAGE, **VIRTUAL_MEDIA, **fields))
    for drive in ("cdrom", "floppy"):
        medium = {"device_type": drive, "image_url": URLS["live_iso"]}
        yield from given([post(f"{N1}/vmedia", medium)])
    yield from adopt()


def capabilities(*wanted: Json, **fields: Json) -> Steps:
    for each in wanted:
        yield from given(manageable(instance_info=LIVE | {"capabilities": each}, **fields))
        yield from adopt()
        yield from forget()


def validation(**fields: Json) -> Steps:
    """Only the last has what a ramdisk needs."""
    yield from given(manageable(**RAMDISK, **fields))
    for info in ({}, {"boot_iso": "name"}, {"kernel": URLS["deploy_kernel"]}, LIVE | IMAGE, LIVE):
        yield from given([patch(N1, [add("/instance_info", info)])])
        yield from adopt()


def stories() -> Iterator[Story]:
    yield Story("live-image", live_image(RAMDISK, {"deploy_interface": "direct"}), "metal3")
    detected = {"instance_info": LIVE | {"ironic_ramdisk_deploy": True}}
    wanted = {"boot_mode": "bios"}, {"secure_boot": "true"}
    for name, steps in {
        "live-image-detected": live_image(detected, {"boot_interface": "ipxe"}, {}),
        "live-image-custom-agent": live_image({"deploy_interface": "custom-agent"}),
        "drives": drives(),
        "drives-removable": drives(driver_info=DRIVER_INFO | {"config_via_removable": True}),
        "capabilities": capabilities(*wanted),
        "capabilities-on-virtual-media": capabilities(*wanted, **VIRTUAL_MEDIA),
        "capabilities-of-a-ramdisk": capabilities(*wanted, **RAMDISK),
        "validation": validation(),
        "validation-on-virtual-media": validation(**VIRTUAL_MEDIA),
    }.items():
        yield Story(name, steps, "metal3", sample=False)
