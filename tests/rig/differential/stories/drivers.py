"""Drivers, and the routes below a node that its driver answers, with fake hardware."""

from collections.abc import Iterator

from rig.differential.stories.lab import STEP
from rig.differential.story import (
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
    remove,
    request,
    uid,
    verb,
)

N1 = "/v1/nodes/n1"
FAKE = "/v1/drivers/fake-hardware"
DISK: Json = {"raid_level": "1", "size_gb": 10}
# Nothing listens there.
MEDIUM: Json = {"device_type": "cdrom", "image_url": "http://127.0.0.1:1/a.iso"}
WRONG: tuple[Json, ...] = ("", "nonsense", 5, True, None, [], {})
INTERFACES = ("bios", "console", "firmware", "inspect", "raid", "rescue", "vendor")


def values(*mixed: Json) -> tuple[Json, ...]:
    return mixed


def catalog() -> Steps:
    for at in (1, 13, 14, 29, 30, 32, 33, 37, 38, 39, 40, 85, 86):
        yield get(FAKE, at=at)
        yield get("/v1/drivers?detail=true", at=at)
    lists = ("", "type=classic", "type=dynamic", "type=", "type=x", "detail=false", "detail=x")
    choices = ("name", "", "links", "hosts,type", "x", "default_firmware_interface")
    for at in (29, 76, 77, 86):
        for query in (*lists, "fields=name&detail=1", "fields=&detail=1", "fields=x&type=classic"):
            yield get(f"/v1/drivers?{query}", at=at)
        for chosen in choices:
            for path in ("/v1/drivers", FAKE, "/v1/drivers/absent"):
                yield get(f"{path}?fields={chosen}", at=at)
    for driver in (FAKE, "/v1/drivers/absent"):
        for tail in ("properties", "raid/logical_disk_properties", "vendor_passthru/methods"):
            for at in (11, 12):
                yield get(f"{driver}/{tail}", at=at)
            yield get(f"{driver}/{tail}?x=1")
        for query in ("", "?method=", "?method=x", "/x"):
            yield post(f"{driver}/vendor_passthru{query}", {})


def every_route(node: str) -> Steps:
    """One good request to each, and a look at the node after those that may change it."""
    for tail in ("validate", "states/console", "vifs", "vmedia", "bios", "firmware"):
        yield get(f"{node}/{tail}")
    for tail in ("boot_device", "boot_device/supported", "indicators", "indicators/led@system"):
        yield get(f"{node}/management/{tail}")
    for change in (
        put(f"{node}/states/boot_mode", {"target": "bios"}),
        put(f"{node}/states/console", {"enabled": True}),
        put(f"{node}/states/secure_boot", {"target": True}),
        put(f"{node}/states/raid", {"logical_disks": [DISK]}),
        put(f"{node}/management/boot_device", {"boot_device": "pxe"}),
        put(f"{node}/management/indicators/led@system", {"state": "on"}),
        put(f"{node}/management/inject_nmi", {}),
        post(f"{node}/vifs", {"id": "a"}),
        delete(f"{node}/vifs/a"),
        post(f"{node}/vmedia", MEDIUM | {"image_download_source": "http"}),
        delete(f"{node}/vmedia"),
        post(f"{node}/vendor_passthru?method=log_passthrough", {}),
    ):
        yield change
        yield get(f"{node}/states")
    yield get(f"{node}/states/console")


def plain() -> Steps:
    yield enroll(1)
    yield from every_route(N1)
    yield get(f"{N1}/history?detail=true")
    yield from every_route("/v1/nodes/absent")


def without_interfaces() -> Steps:
    yield enroll(1, **{f"{kind}_interface": f"no-{kind}" for kind in INTERFACES})
    yield from every_route(N1)
    yield put(f"{N1}/states/raid", {})
    yield put(f"{N1}/states/raid", {"x": 1})
    # Ironic remembers the first list of methods that it makes for a driver, until it stops.
    yield enroll(2)
    yield get("/v1/nodes/n2/vendor_passthru/methods")
    yield get(f"{N1}/vendor_passthru/methods")


def overridden() -> Steps:
    yield enroll(1, instance_info={"raid_interface": "no-raid"})
    yield get(f"{N1}/validate")
    yield enroll(2, instance_info={"raid_interface": "nonsense"})
    yield patch(N1, [remove("/instance_info/raid_interface")])
    yield get(f"{N1}/validate")
    yield patch(N1, [add("/raid_interface", "fake")])
    for value in ("no-console", None, 5, "nonsense"):
        yield patch(N1, [add("/instance_info/console_interface", value)])
        yield get(f"{N1}/validate")
    yield from every_route(N1)
    yield verb("n1", "manage")
    yield put(f"{N1}/states/power", {"target": "power on"})
    yield patch(N1, [add("/raid_interface", "no-raid")])


def waiting() -> Steps:
    yield enroll(1)
    for target in ("manage", "provide", "active"):
        yield verb("n1", target)
    wait = {"interface": "vendor", "step": "trigger_servicewait"}
    yield verb("n1", "service", service_steps=[wait])
    yield from every_route(N1)


def first_updates() -> Steps:
    """Whatever takes the lock sets `updated_at`."""
    for number, (method, tail, body) in enumerate(
        (
            ("GET", "management/boot_device", None),
            ("GET", "management/boot_device/supported", None),
            ("GET", "management/indicators", None),
            ("GET", "management/indicators/led@system", None),
            ("GET", "management/indicators/led", None),
            ("GET", "validate", None),
            ("PUT", "states/console", {"enabled": False}),
            ("PUT", "states/raid", {"x": 1}),
            ("POST", "vifs", {"id": "a"}),
            ("POST", "vendor_passthru?method=second_method", {}),
            ("POST", "vendor_passthru?method=fourth_method_shared_lock", {"bar": 1}),
        ),
        1,
    ):
        yield enroll(number)
        yield request(method, f"/v1/nodes/n{number}/{tail}", body)
        yield get(f"/v1/nodes/n{number}?fields=updated_at")


def arguments() -> Steps:
    yield enroll(1)
    for tail, good in (
        ("states/boot_mode", {"target": "uefi"}),
        ("states/secure_boot", {"target": "true"}),
        ("states/console", {"enabled": "true"}),
        ("management/boot_device", {"boot_device": "pxe", "persistent": "yes"}),
        ("management/indicators/led@system", {"state": "off"}),
    ):
        bodies = [good | {key: value} for key in good for value in WRONG]
        for body in values(good, None, {}, [], good | {"x": 1}, *bodies):
            yield put(f"{N1}/{tail}", body)
        for at in (1, 75, 76):
            yield put(f"/v1/nodes/{uid(1)}/{tail}", good, at=at)
    yield put(f"{N1}/management/boot_device", {"boot_device": "disk"})
    for name in ("led", "led-0@chassis", "x@system", "led@x", "@", "system/led"):
        yield get(f"{N1}/management/indicators/{name}")
    yield get(f"/v1/nodes/{uid(1)}/management/indicators?component=system", at=1)
    for at in (28, 29):
        yield put(f"{N1}/management/inject_nmi", at=at)
    yield put(f"{N1}/management/inject_nmi", {"x": 1})


def console() -> Steps:
    yield enroll(1)
    for enabled in (None, True, None, False):
        yield put(f"{N1}/states/console", {"enabled": enabled})
        yield get(N1)


def attachments() -> Steps:
    yield enroll(1)
    both = {"id": uid(5), "port_uuid": uid(6), "portgroup_uuid": None}
    for at in (27, 28, 66, 67):
        yield post(f"{N1}/vifs", both, at=at)
    for body in values(None, [], {"id": "a b"}, {"id": "a", "x": 1}, *({"id": v} for v in WRONG)):
        yield post(f"{N1}/vifs", body)
    for tail in ("", "/a%20b", "?vif_id=a"):
        yield delete(f"{N1}/vifs{tail}")
    for at in (88, 89, 92, 93):
        yield get(f"{N1}/vmedia", at=at)
        yield post(f"{N1}/vmedia", MEDIUM, at=at)
    for key in (*MEDIUM, "image_download_source", "x"):
        for value in ("nonsense", "file:///a", "disk", None, 5):
            yield post(f"{N1}/vmedia", MEDIUM | {key: value})
    yield post("/v1/nodes/absent/vmedia", MEDIUM | {"image_url": "a"})
    for tail in ("?device_types=cdrom,DISK", "?device_types=", "?device_types=x", "/floppy", "/x"):
        yield delete(f"{N1}/vmedia{tail}")
    for types in (["cdrom"], ["CDROM"], 5):
        yield delete(f"{N1}/vmedia", {"device_types": types})


def passthru() -> Steps:
    yield enroll(1)
    path = f"{N1}/vendor_passthru"
    yield get(f"{path}/methods")
    for name in ("second_method", "third_method_sync", "fourth_method_shared_lock"):
        for extra in ({}, {"x": 1}, {"method": "a"}, {"task": "a"}, {"http_method": "a"}):
            yield post(f"{path}?method={name}", {"bar": "meow"} | extra)
        for body in values(None, [], {"bar": ""}, {"bar": 5}):
            yield post(f"{path}?method={name}", body)
    for body in values(None, b"null", b"{", [], {"x": 1}):
        yield post(f"{path}?method=log_passthrough", body)
    for method in ("GET", "PUT", "PATCH", "DELETE"):
        yield request(method, f"{path}?method=log_passthrough")
    for tail in ("", "?method=", "?method=first_method", "/log_passthrough", "/methods"):
        yield post(path + tail, {})
    yield post(f"{path}?method=log_passthrough&x=1", {})
    yield post(f"{path}?method=log_passthrough&x=1", {"x": 1})


def raid() -> Steps:
    yield enroll(1)
    root = DISK | {"is_root_volume": True}
    keys = {
        "raid_level": ("JBOD", "1+0", "3", 1),
        "size_gb": (0, -1, "MAX", "10", 1.0, True),
        "volume_name": ("a", 5),
        "share_physical_disks": (True, "true"),
        "disk_type": ("ssd", "nvme"),
        "interface_type": ("scsi", "usb"),
        "number_of_physical_disks": (1, 0, 2.0),
        "physical_disks": (["a"],),
        "x": (1,),
    }
    lists = [[DISK | {key: value}] for key, tried in keys.items() for value in tried]
    for drives in values([], ["a"], [{}], [{}, {}], ["a", {}], "a"):
        lists.append([DISK | {"controller": "c", "physical_disks": drives}])
    for disks in values(*lists, [], [{}], [5], None, [root, root], [root, DISK]):
        yield put(f"{N1}/states/raid", {"logical_disks": disks})
    for body in values(
        {"logical_disks": [DISK], "x": 1},
        [],
        b"null",
        None,
        {"logical_disks": [DISK]},
        {},
    ):
        yield put(f"{N1}/states/raid", body)
        yield get(f"{N1}/states")
    for at in (11, 12):
        yield put(f"{N1}/states/raid", {}, at=at)


def readings() -> Steps:
    yield enroll(1)
    yield verb("n1", "manage")
    bounded = {"name": "b", "value": "1", "attribute_type": "Integer", "upper_bound": 2}
    settings = {"settings": [{"name": "A", "value": "On"}, bounded]}
    queries = ("", "detail=true", "detail=false", "fields=", "fields=name&detail=true", "x=1")
    chosen = ("value", "upper_bound", "unique,allowable_values", "links", "vendor", "component")
    for _ in range(2):
        for query in (*queries, *(f"fields={name}" for name in chosen)):
            for at in (73, 74):
                yield get(f"{N1}/bios?{query}", at=at)
        for tail in ("A", "a", "a%20b", "A?detail=true"):
            for at in (39, 40, 74):
                yield get(f"{N1}/bios/{tail}", at=at)
        step = STEP | {"step": "apply_configuration", "args": settings}
        yield verb("n1", "clean", clean_steps=[step])
    for query in (*queries, *(f"fields={name}" for name in chosen)):
        for at in (86, 113, 114):
            yield get(f"{N1}/firmware?{query}", at=at)
        for kind in ("bios", "firmware"):
            yield get(f"/v1/nodes/absent/{kind}?{query}", at=113)


def validation() -> Steps:
    yield enroll(1)
    for tail in ("", "?node=n1", f"?node_uuid={uid(1)}", "?node_uuid=n1", f"?node={uid(9)}"):
        for at in (4, 5):
            yield get(f"/v1/nodes/validate{tail}", at=at)
    yield get(f"{N1}/validate", at=4)
    yield put(f"{N1}/traits/CUSTOM_A")
    images = ("a", "ftp://127.0.0.1:1/a", "nfs://127.0.0.1/a", "file:///absent", 5)
    for info in (
        *({"traits": traits} for traits in (["CUSTOM_A"], ["CUSTOM_B"], "CUSTOM_A", [5], [])),
        *({"image_source": image} for image in images),
        {"image_source": "a", "image_type": "partition"},
        {"traits": ["CUSTOM_A"]},
    ):
        yield patch(N1, [add("/instance_info", info)])
        yield get(f"{N1}/validate")
    yield get(N1)
    core = {"interface": "deploy", "step": "deploy", "args": {}, "priority": 1}
    yield post("/v1/deploy_templates", {"name": "CUSTOM_A", "steps": [core]})
    yield get(f"{N1}/validate")


def stories() -> Iterator[Story]:
    for steps in (
        catalog,
        plain,
        passthru,
        arguments,
        console,
        attachments,
        raid,
        readings,
        validation,
    ):
        yield Story(steps.__name__, steps(), sample=steps in (plain, passthru, console))
    for steps in (without_interfaces, overridden, waiting, first_updates):
        yield Story(steps.__name__.replace("_", "-"), steps(), sample=False)
