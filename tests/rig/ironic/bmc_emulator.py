"""Serves a Redfish BMC for every emulated machine. Runs in the `ironic` environment.

Usage: bmc_emulator.py PORT MACHINES_JSON NOTIFICATION_URL
"""

import functools
import json
import sys
import types
from pathlib import Path

import bcrypt
import equipment
from sushy_tools.emulator import main as emulator


def write_config(machines_file: Path, notification_url: str) -> Path:
    state, machines = machines_file.parent, json.loads(machines_file.read_text())["machines"]
    logins = {machine["username"]: machine["password"] for machine in machines}
    (state / "htpasswd").write_text(
        "".join(
            f"{user}:{bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode()}\n"
            for user, password in logins.items()
        )
    )
    settings = {
        "EXTERNAL_NOTIFICATION_URL": notification_url,
        "SUSHY_EMULATOR_AUTH_FILE": str(state / "htpasswd"),
        "SUSHY_EMULATOR_STATE_DIR": str(state / "bmc"),
        "SUSHY_EMULATOR_STORAGE": {machine["uuid"]: [] for machine in machines},
        "SUSHY_EMULATOR_FAKE_SYSTEMS": [
            {
                "uuid": machine["uuid"],
                "name": machine["name"],
                "power_state": "Off",
                "external_notifier": True,
                "nics": [{"mac": machine["mac"], "ip": "127.0.0.1"}],
            }
            for machine in machines
        ],
    }
    config = state / "bmc.conf"
    config.write_text("".join(f"{key} = {value!r}\n" for key, value in settings.items()))
    return config


def main() -> None:
    port, machines_file, notification_url = sys.argv[1:]
    config = write_config(Path(machines_file), notification_url)
    # The emulator draws 1 to 11 seconds for each power change, and has no setting for it.
    emulator.fakedriver.random = types.SimpleNamespace(randint=lambda _low, _high: 0)
    equipment.install()
    # Concurrent requests make it report power changes out of order.
    emulator.app.run = functools.partial(emulator.app.run, threaded=False)
    sys.argv[1:] = ["--fake", "--config", str(config), "-i", "127.0.0.1", "-p", port]
    emulator.main()


if __name__ == "__main__":
    main()
