"""The routes that a node's driver answers, with a Redfish BMC and Metal3's interfaces.

The emulated machine has other parts than a simulated one, and takes no NMI. So its list of
indicators is left to the simulator's own tests.
"""

from collections.abc import Iterator

from rig.differential.stories.drivers import DISK, N1, every_route, values
from rig.differential.stories.machine import (
    DRIVER_INFO,
    IMAGE,
    URLS,
    available,
    enrolled,
    manageable,
)
from rig.differential.story import (
    Json,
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
    request,
    verb,
)

MEDIUM: Json = {"image_url": URLS["deploy_iso"]}
LIGHT = f"{N1}/management/indicators/<system>@system"


def catalog() -> Steps:
    for driver in ("redfish", "fake-hardware"):
        for tail in (
            "",
            "/properties",
            "/raid/logical_disk_properties",
            "/vendor_passthru/methods",
        ):
            yield get(f"/v1/drivers/{driver}{tail}")
    choices = {
        "bios": ("redfish", "fake"),
        "boot": ("redfish-virtual-media", "fake"),
        "deploy": ("bootc", "fake"),
        "inspect": ("redfish", "fake"),
        "power": ("redfish", "fake"),
        "raid": ("agent", "fake"),
        "storage": ("fake",),
    }
    for driver in ("redfish", "fake-hardware"):
        for kind, names in choices.items():
            for name in names:
                yield post("/v1/nodes", {"driver": driver, f"{kind}_interface": name})


def boot() -> Steps:
    yield from given(manageable())
    device = f"{N1}/management/boot_device"
    yield get(f"{device}/supported")
    for name in ("pxe", "cdrom", "disk", "safe"):
        yield put(device, {"boot_device": name, "persistent": True})
        yield get(device)
    for change, target in (
        ("secure_boot", True),
        ("secure_boot", False),
        ("boot_mode", "uefi"),
        ("boot_mode", "bios"),
        ("secure_boot", True),
        ("boot_mode", "uefi"),
    ):
        yield put(f"{N1}/states/{change}", {"target": target})
        yield get(f"{N1}/states")


def panel() -> Steps:
    yield from given(manageable())
    for state in ("blinking", "off", "nonsense", "on"):
        yield put(LIGHT, {"state": state})
        yield get(LIGHT)
    yield get(f"{N1}/management/indicators/x@system")
    yield put(f"{N1}/states/console", {"enabled": True})
    for interface_type in ("sas", "scsi"):
        yield put(
            f"{N1}/states/raid", {"logical_disks": [DISK | {"interface_type": interface_type}]}
        )


def media() -> Steps:
    yield from given(manageable())
    share = {"device_type": "cdrom", "image_url": "nfs://127.0.0.1/a.iso"}
    for change in (
        post(f"{N1}/vmedia", MEDIUM | {"device_type": "cdrom"}),
        post(f"{N1}/vmedia", MEDIUM | {"device_type": "disk"}),
        delete(f"{N1}/vmedia?device_types="),
        delete(f"{N1}/vmedia?device_types=floppy"),
        post(f"{N1}/vmedia", share | {"image_download_source": "http"}),
        post(f"{N1}/vendor_passthru?method=eject_vmedia", {"boot_device": "cd"}),
        post(f"{N1}/vendor_passthru?method=eject_vmedia", {}),
    ):
        yield change
        yield get(f"{N1}/vmedia")
        yield get(f"{N1}/states")


def passthru() -> Steps:
    yield from given(enrolled())
    path = f"{N1}/vendor_passthru"
    yield get(f"{path}/methods")
    good = {"Destination": "https://127.0.0.1:1/events"}
    for wrong in values(
        {"Destination": "a"}, {"Context": 5}, {"Protocol": None}, {"HttpHeaders": {}}
    ):
        yield post(f"{path}?method=create_subscription", good | wrong)
    yield post(f"{path}?method=create_subscription", {})
    yield get(f"{path}?method=create_subscription")
    yield delete(f"{path}?method=delete_subscription", {})
    more = {"Context": "a", "HttpHeaders": [{"X-Token": "b"}]}
    yield post(f"{path}?method=create_subscription", good | more, keep={"id": "Id"})
    yield post(f"{path}?method=create_subscription", good | {"EventTypes": ["Alert"]})
    for _ in range(2):
        yield get(f"{path}?method=get_all_subscriptions")
        yield get(f"{path}?method=get_subscription&id=<id>")
        yield request("GET", f"{path}?method=get_subscription", {"id": "<id>"})
        yield delete(f"{path}?method=delete_subscription", {"id": "<id>"})


def without_address() -> Steps:
    yield from given([enroll(1, driver="redfish")])
    yield from every_route(N1)


def wrong_password() -> Steps:
    yield from given(enrolled(driver_info=DRIVER_INFO | {"redfish_password": "wrong"}))
    for tail in ("management/boot_device", "management/indicators", "vmedia"):
        yield get(f"{N1}/{tail}")
    for change in (
        put(f"{N1}/states/boot_mode", {"target": "bios"}),
        post(f"{N1}/vendor_passthru?method=eject_vmedia", {}),
        delete(f"{N1}/vmedia"),
    ):
        yield change
        yield get(f"{N1}/states")


def capabilities() -> Steps:
    """A deployment gives the server what it asks for, and its end takes secure boot away."""
    yield from given(available(deploy_interface="ramdisk", boot_interface="redfish-virtual-media"))
    for wanted in ({"boot_mode": "bios"}, {"secure_boot": "true"}):
        info = {"boot_iso": URLS["deploy_iso"], "capabilities": wanted}
        yield patch(N1, [add("/instance_info", info)])
        for target in ("active", "deleted"):
            yield verb("n1", target)
            yield get(f"{N1}/states")
            yield get(f"{N1}/vmedia")
            yield get(f"{N1}/management/boot_device")


def validation() -> Steps:
    yield from given(enrolled(instance_info=IMAGE))
    live = {"boot_iso": URLS["deploy_iso"]}
    kernel = {"kernel": URLS["deploy_kernel"], "ramdisk": URLS["deploy_ramdisk"]}
    source = {"image_source": URLS["image"]}

    def trying(field: str, *tried: Json) -> Steps:
        for value in tried:
            yield patch(N1, [add(f"/{field}", value)])
            yield get(f"{N1}/validate")

    yield from trying(
        "driver_info",
        *(DRIVER_INFO | {"redfish_verify_ca": value} for value in (False, "no", "maybe", 5)),
        DRIVER_INFO | {"redfish_auth_type": "x"},
        DRIVER_INFO | {"redfish_system_id": 5},
        DRIVER_INFO | {"redfish_address": ""},
        DRIVER_INFO,
    )
    hints = ({"size": 0}, {"size": ">= 5"}, {"name": 5}, {"x": 1}, {"rotational": "no"})
    yield from trying(
        "properties",
        *({"capabilities": text} for text in ("boot_mode:x", "secure_boot: true,a", {"a": 1})),
        *({"root_device": hint} for hint in hints),
        {},
    )
    wanted = ({"secure_boot": True}, '{"boot_mode": "uefi"}', "x", None)
    yield from trying(
        "instance_info",
        source | {"image_checksum": "a"},
        source | {"image_checksum": "a", "image_os_hash_algo": "md5"},
        IMAGE | {"image_type": "x"},
        IMAGE | {"image_download_source": "x"},
        *(IMAGE | {"capabilities": value} for value in wanted),
    )
    for interface in ("ipxe", "redfish-virtual-media"):
        yield patch(N1, [add("/boot_interface", interface)])
        for method in ("autodetect", "ramdisk", "custom-agent", "bootc"):
            yield patch(N1, [add("/deploy_interface", method)])
            yield from trying("instance_info", {}, source, live, kernel, IMAGE | live)
    yield patch(N1, [add("/deploy_interface", "autodetect")])
    yield from trying("instance_info", live | {"ironic_ramdisk_deploy": True})
    yield enroll(2)
    yield get("/v1/nodes/n2/validate")


def stories() -> Iterator[Story]:
    working = (catalog, boot, panel, media, passthru, capabilities, validation)
    for steps in (*working, without_address, wrong_password):
        name = steps.__name__.replace("_", "-")
        yield Story(name, steps(), profile="metal3", sample=steps is media)
