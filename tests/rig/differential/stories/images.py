"""Image URLs that redirect, are spelt oddly or lead nowhere."""

from collections.abc import Iterator

from rig.differential.stories.machine import IMAGE, URLS, adopted, available, manageable
from rig.differential.story import (
    Hold,
    Json,
    Steps,
    Story,
    Until,
    add,
    get,
    given,
    patch,
    post,
    verb,
)

N1 = "/v1/nodes/n1"
VIRTUAL_MEDIA = "redfish-virtual-media"


def image(url: str, **more: Json) -> Json:
    return IMAGE | {"image_source": url} | more


def begun(*images: Json) -> Steps:
    """Ironic has looked for the image by the time it waits for the agent."""
    yield from given(available())
    yield Hold("boot")
    for info in images:
        yield from given([patch(N1, [add("/instance_info", info)]), verb("n1", "active")])
        yield Until("n1", "wait call-back")
        yield verb("n1", "abort")


def deployed() -> Steps:
    yield from given(available(instance_info=image(URLS["redirecting_image"])))
    yield verb("n1", "active")
    yield Until("n1", "active")


def missing(boot: str, deploy: str, *infos: Json) -> Steps:
    yield from given(available(boot_interface=boot, deploy_interface=deploy))
    for info in infos:
        yield from given([patch(N1, [add("/instance_info", info)])])
        yield get(f"{N1}/validate")
        yield verb("n1", "active")
        yield Until("n1", "deploy failed")
        yield get(f"{N1}/vmedia")


def media() -> Steps:
    yield from given(manageable())
    for name in ("missing_image", "redirecting_image"):
        yield post(f"{N1}/vmedia", {"device_type": "cdrom", "image_url": URLS[name]})
        yield get(f"{N1}/vmedia")
        yield get(f"{N1}/states")


def stories() -> Iterator[Story]:
    gone, moved = URLS["missing_image"], URLS["redirecting_image"]
    local = {"image_download_source": "local"}
    yield Story("redirect", begun(image(moved), image("<files>/image%2Eraw")), "metal3")
    yield Story("missing", missing("ipxe", "direct", image(gone)), "metal3")
    spellings = ("a/.././%69mage.raw?", "image.raw?a=%7e%2f [é]#%41", "image.raw?a=%2e%")
    others = [image("<files>/moved/missing.raw"), image(gone, **local)]
    kernel = {"kernel": gone, "ramdisk": URLS["deploy_ramdisk"]}
    for name, steps in {
        "redirect-deployed": deployed(),
        "redirect-twice": begun(image("<files>/moved/moved/image.raw#part")),
        "redirect-downloaded": begun(image(moved, **local)),
        "redirect-adopted": adopted(instance_info=image(moved)),
        "spellings": begun(*(image(f"<files>/{each}") for each in spellings)),
        "missing-on-virtual-media": missing(VIRTUAL_MEDIA, "autodetect", *others),
        "missing-adopted": adopted(instance_info=image(gone)),
        "missing-live": missing("ipxe", "ramdisk", {"boot_iso": gone}, kernel),
        "missing-live-on-virtual-media": missing(VIRTUAL_MEDIA, "ramdisk", {"boot_iso": gone}),
        "media": media(),
    }.items():
        yield Story(name, steps, "metal3", sample=False)
