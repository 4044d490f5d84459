"""The emulated machine of a story in the profile metal3, as the node `n1`."""

import hashlib

from rig import ironic
from rig.differential.story import Json, Steps, Until, enroll, post, uid, verb

URLS = {key.removesuffix("_url"): f"<files>/{name}" for key, name in ironic.PATHS.items()}
DRIVER_INFO = {
    "redfish_address": "<bmc>",
    "redfish_system_id": "/redfish/v1/Systems/<system>",
    "redfish_username": "admin",
    "redfish_password": "<password>",
    **{key: URLS[key] for key in ("deploy_kernel", "deploy_ramdisk", "deploy_iso")},
}
IMAGE = {
    "image_source": URLS["image"],
    "image_os_hash_algo": "sha256",
    "image_os_hash_value": hashlib.sha256(ironic.BLANK_IMAGE).hexdigest(),
    "image_disk_format": "raw",
}


def enrolled(**fields: Json) -> Steps:
    usual = {"driver": "redfish", "driver_info": DRIVER_INFO, "boot_interface": "ipxe"}
    yield enroll(1, **(usual | {"properties": {"cpu_arch": "x86_64"}} | fields))
    yield post("/v1/ports", {"uuid": uid(2), "node_uuid": uid(1), "address": "<mac>"})


def manageable(**fields: Json) -> Steps:
    yield from enrolled(**fields)
    yield verb("n1", "manage")


def available(**fields: Json) -> Steps:
    """With an image to deploy, and without the wait for a cleaning."""
    yield from manageable(**({"automated_clean": False, "instance_info": IMAGE} | fields))
    yield verb("n1", "provide")


def adopted(**fields: Json) -> Steps:
    """The quickest way to `active`."""
    yield from manageable(**({"automated_clean": False, "instance_info": IMAGE} | fields))
    yield verb("n1", "adopt")
    yield Until("n1", "active")
