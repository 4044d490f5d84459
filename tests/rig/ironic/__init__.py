"""Real Ironic: with only fake-hardware, or as Metal3 sets it up, with BMCs and a stub agent."""

import contextlib
import hashlib
import json
import os
import secrets
import shutil
import sqlite3
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

from rig.cache import programs
from rig.ironic import keeper
from rig.processes import Services, Variables, free_ports

HERE = Path(__file__).parent
# Each story takes machines that no other has used.
MACHINES = 28
EMPTY_DATABASE = "empty.sqlite"
FAKE = ("base.conf",)
METAL3 = (*FAKE, "metal3.conf")
# Nothing boots these, so any bytes will do.
BLANK_IMAGE = bytes(1 << 20)
FILES = {
    "image_url": "image.raw",
    "deploy_kernel_url": "agent.kernel",
    "deploy_ramdisk_url": "agent.initramfs",
    "deploy_iso_url": "agent.iso",
    "live_iso_url": "live.iso",
}
# file_server.py sends the first on to `image_url`.
PATHS = FILES | {"redirecting_image_url": "moved/image.raw", "missing_image_url": "missing.raw"}


@dataclass(frozen=True)
class Release:
    component: str
    # The newest minor version of its API.
    latest: int
    # Read last, wherever metal3.conf is.
    amendments: tuple[str, ...] = ()

    def configs(self, names: Sequence[str]) -> tuple[str, ...]:
        return (*names, *self.amendments) if "metal3.conf" in names else tuple(names)


PRESENT = Release("ironic", 115)
OLD = Release("ironic-old", 89, ("metal3-old.conf",))


def start_fake(
    services: Services, configs: Sequence[str] = FAKE, release: Release = PRESENT
) -> str:
    """Returns Ironic's URL."""
    (port,) = free_ports(1)
    url = f"http://127.0.0.1:{port}"
    (services.state / "ironic").mkdir()
    launch(services, release, configs, {"no_proxy": "127.0.0.1"}, port=str(port))
    services.await_url(f"{url}/v1")
    return url


def database(services: Services) -> Path:
    return services.state / "ironic/ironic.sqlite"


def start(
    services: Services,
    configs: Sequence[str] = METAL3,
    count: int = MACHINES,
    release: Release = PRESENT,
) -> Variables:
    """The file that is returned gives the tests every URL, and each machine's BMC and controls."""
    binaries, state = programs("ironic"), services.state / "ironic"
    for folder in ("bin", "http", "tftp", "tmp"):
        (state / folder).mkdir(parents=True)
    for name in FILES.values():
        (state / "http" / name).write_bytes(BLANK_IMAGE)

    port, bmc_port, files_port, agents_port = ports = [str(port) for port in free_ports(4)]
    ironic, bmc, files, agents = (f"http://127.0.0.1:{port}" for port in ports)
    password = secrets.token_hex(8)
    description = {
        "ironic_url": ironic,
        "lose_database_url": keeper.serve(services, lambda: lose_database(services, ironic)),
        "image_sha256": hashlib.sha256(BLANK_IMAGE).hexdigest(),
        "machines": [machine(index, password, bmc, agents) for index in range(count)],
        **{key: f"{files}/{name}" for key, name in PATHS.items()},
    }
    machines = state / "machines.json"
    machines.write_text(json.dumps(description, indent=2))

    # Config drives are ISO images; a dependency of Ironic brings a program that can write them.
    (state / "bin/genisoimage").symlink_to(binaries / "pycdlib-genisoimage")
    variables = {
        "PATH": os.pathsep.join([os.environ["PATH"], str(state / "bin")]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TMPDIR": str(state / "tmp"),
        "no_proxy": "127.0.0.1",
    }
    launch(services, release, configs, variables, port=port, ironic=ironic, files=files)

    python = binaries / "python"
    commands: dict[str, list[str | Path]] = {
        "bmc": [python, HERE / "bmc_emulator.py", bmc_port, machines, f"{agents}/bmc"],
        "files": [python, HERE / "file_server.py", files_port, state / "http"],
        "agents": [python, HERE / "stub_agent.py", agents_port, machines],
    }
    for name, command in commands.items():
        services.start(name, command, variables)
    for url in (f"{ironic}/v1", f"{bmc}/redfish/v1/", files, f"{agents}/machines/machine-0"):
        services.await_url(url)
    return {"PYRITE_TEST_IRONIC": str(machines)}


def start_old(services: Services) -> Variables:
    return start(services, release=OLD)


def launch(
    services: Services,
    release: Release,
    configs: Sequence[str],
    variables: Variables,
    **values: str,
) -> None:
    """Fills in the configuration files, makes the database and starts Ironic itself."""
    binaries, state = programs(release.component), services.state / "ironic"
    configs = release.configs(configs)
    for name in configs:
        template = Template((HERE / name).read_text())
        (state / name).write_text(template.substitute(values, state=state))
    files = [f"--config-file={state / name}" for name in configs]
    services.prepare("dbsync", [binaries / "ironic-dbsync", *files, "create_schema"], variables)
    if release == OLD:
        # It leaves some reads open, each of which would otherwise block every later write.
        with contextlib.closing(sqlite3.connect(database(services))) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
    shutil.copy(database(services), state / EMPTY_DATABASE)
    faster = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(HERE / "site")}
    services.start("ironic", [binaries / "ironic", *files], {**variables, **faster})


def lose_database(services: Services, url: str) -> None:
    with services.stopped("ironic"):
        live = database(services)
        for file in live.parent.glob(f"{live.name}*"):
            file.unlink()
        shutil.copy(live.with_name(EMPTY_DATABASE), live)
    services.await_url(f"{url}/v1")


def machine(index: int, password: str, bmc: str, agents: str) -> dict[str, str]:
    name, system = f"machine-{index}", str(uuid.UUID(int=index + 1, version=4))
    return {
        "name": name,
        "uuid": system,
        "mac": f"02:00:00:00:00:{index:02x}",
        "username": "admin",
        "password": password,
        "redfish_url": f"{bmc}/redfish/v1/Systems/{system}",
        "control_url": f"{agents}/machines/{name}",
    }
