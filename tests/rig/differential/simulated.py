"""The simulator as a side."""

from pathlib import Path

from rig.differential.story import Control, Profile
from rig.differential.wire import call
from rig.processes import RigError, Services, free_ports

# As steady.conf does for real Ironic.
STEADY = {"durations": {"power_sync": "1000h"}}


class Simulator:
    def __init__(self, services: Services, program: Path, profile: Profile) -> None:
        address = f"127.0.0.1:{free_ports(1)[0]}"
        self.url = f"http://{address}"
        flags = ["--listen", address, "--profile", profile, "--timing", "instant"]
        services.start(f"simulator-{profile}", [program, "sim", *flags])
        services.await_url(f"{self.url}/admin/config")

    def begin(self) -> dict[str, str]:
        call("POST", f"{self.url}/admin/reset", {})
        call("PATCH", f"{self.url}/admin/config", STEADY)
        return {}

    def settle(self) -> None:
        """In instant timing, work is done before the next request is answered."""

    def control(self, step: Control) -> None:
        raise RigError(f"{step} needs a machine, which only the profile metal3 has")
