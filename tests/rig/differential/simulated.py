"""The simulator as a side."""

from pathlib import Path

from rig import simulator
from rig.differential.story import (
    Control,
    Equip,
    Fail,
    Heard,
    Hold,
    Json,
    Profile,
    Release,
    Strand,
    Until,
)
from rig.differential.wire import call
from rig.processes import Services

# As steady.conf does for real Ironic.
STEADY = {"durations": dict.fromkeys(("power_sync", "stale_error"), "1000h")}
WAIT_STATES = ("inspect wait", "clean wait", "wait call-back", "service wait")
MACHINE = {
    "bmc": "http://bmc.test",
    "system": "the-system",
    "password": "the-password",
    "mac": "02:00:00:00:00:01",
    "files": "http://files.test",
}
# The hardware that the stub agent and the BMC emulator report.
SERVER = {
    "bmc": {
        "address": "redfish+{bmc}/redfish/v1/Systems/{system}".format(**MACHINE),
        "password": MACHINE["password"],
    },
    "nics": [{"mac": MACHINE["mac"], "name": "eth0"}],
    "disks": [{"name": f"/dev/sd{x}", "size_gb": 100, "rotational": False} for x in "ab"],
    "vendor": "Sushy Emulator",
    "cpu_arch": "x86_64",
    "cpus": 4,
    "memory_mb": 8192,
}
# What the rig's file server does with the URLs that the stories use.
IMAGES = {
    "image_redirects": [
        {"from": f"{MACHINE['files']}/moved/{path}", "to": f"{MACHINE['files']}/{path}"}
        for path in ("image.raw", "moved/image.raw", "missing.raw")
    ],
    "missing_images": [f"{MACHINE['files']}/missing.raw"],
}
BIOS = {"AssetTag": "none", "BootMode": "Uefi", "NumCores": "4", "ProcTurboMode": "Enabled"}


class Simulator:
    def __init__(self, services: Services, program: Path, profile: Profile, latest: int) -> None:
        flags = "--profile", profile, "--timing", "instant", "--max-version", f"1.{latest}"
        self.url = simulator.start(services, f"simulator-{profile}", program, *flags)
        self.profile = profile
        self.server = ""
        self.holds: dict[str, list[Json]] = {}

    def admin(self, method: str, path: str, body: Json = None) -> Json:
        return call(method, f"{self.url}/admin/{path}", body)

    def begin(self) -> dict[str, str]:
        self.holds.clear()
        self.admin("POST", "reset", {})
        self.admin("PATCH", "config", STEADY | IMAGES)
        if self.profile == "fake":
            return {}
        # As switches.conf does for real Ironic.
        hooks = [*self.admin("GET", "config")["inspection_hooks"], "local-link-connection"]
        self.admin("PATCH", "config", {"inspection_hooks": hooks})
        self.server = self.admin("POST", "servers", SERVER)["id"]
        return MACHINE

    def settle(self) -> None:
        """In instant timing, work is done before the next request is answered."""

    def control(self, step: Control) -> None:
        match step:
            case Hold("boot"):
                self.holds["boot"] = [self.rule({"state": x}, pause=True) for x in WAIT_STATES]
            case Hold(name):
                self.holds[name] = [self.rule({"step": name}, pause=True)]
            case Release(what):
                for rule in self.holds.pop(what):
                    self.admin("DELETE", f"rules/{rule}")
            case Fail(name):
                self.rule({"step": name}, fail=f"{name} was told to fail")
            case Equip():
                self.admin("PATCH", f"servers/{self.server}", {"bios": BIOS})
            case Until() | Heard():
                self.settle()
            case Strand():
                self.strand(step)

    def strand(self, step: Strand) -> None:
        """Conductors are declared when a world is made, so a sandbox's world takes our place."""
        conductors = [
            {"hostname": "conductor.test"},
            {"hostname": "lost.test", "conductor_group": step.group},
        ]
        lab = self.admin("GET", "config") | {"conductors": conductors}
        url = self.admin("PUT", "sandboxes/stranded", lab)["url"].rstrip("/")
        call("POST", f"{url}/v1/nodes", step.node | {"conductor_group": step.group})
        call("POST", f"{url}/admin/restart", {"conductor": "lost.test", "for_good": True})
        self.admin("PUT", "snapshot", call("GET", f"{url}/admin/snapshot"))
        self.admin("DELETE", "sandboxes/stranded")

    def rule(self, when: Json, **then: Json) -> Json:
        return self.admin("POST", "rules", {"when": when, "then": then})["id"]
