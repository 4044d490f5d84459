"""Real Ironic, set up as Metal3 does it, with emulated Redfish BMCs and a stub for the agent."""

import hashlib
import json
import os
import secrets
import uuid
from pathlib import Path
from string import Template

from rig.cache import programs
from rig.processes import Services, Variables, free_ports

HERE = Path(__file__).parent
MACHINES = 2
# Nothing boots these, so any bytes will do.
BLANK_IMAGE = bytes(1 << 20)
FILES = {
    "image_url": "image.raw",
    "deploy_kernel_url": "agent.kernel",
    "deploy_ramdisk_url": "agent.initramfs",
    "deploy_iso_url": "agent.iso",
    "live_iso_url": "live.iso",
}


def start(services: Services) -> Variables:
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
        "image_sha256": hashlib.sha256(BLANK_IMAGE).hexdigest(),
        "machines": [machine(index, password, bmc, agents) for index in range(MACHINES)],
        **{key: f"{files}/{name}" for key, name in FILES.items()},
    }
    machines = state / "machines.json"
    machines.write_text(json.dumps(description, indent=2))

    # Config drives are ISO images; a dependency of Ironic brings a program that can write them.
    (state / "bin/genisoimage").symlink_to(binaries / "pycdlib-genisoimage")
    variables = {
        "PATH": os.pathsep.join([os.environ["PATH"], str(state / "bin")]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": str(HERE / "site"),
        "TMPDIR": str(state / "tmp"),
        "no_proxy": "127.0.0.1",
    }
    configs = write_configs(state, port=port, ironic=ironic, files=files)
    services.prepare("dbsync", [binaries / "ironic-dbsync", *configs, "create_schema"], variables)

    python = binaries / "python"
    commands: dict[str, list[str | Path]] = {
        "ironic": [binaries / "ironic", *configs],
        "bmc": [python, HERE / "bmc_emulator.py", bmc_port, machines, f"{agents}/bmc"],
        "files": [python, "-m", "http.server", "-b", "127.0.0.1", "-d", state / "http", files_port],
        "agents": [python, HERE / "stub_agent.py", agents_port, machines],
    }
    for name, command in commands.items():
        services.start(name, command, variables)
    for url in (f"{ironic}/v1", f"{bmc}/redfish/v1/", files, f"{agents}/machines/machine-0"):
        services.await_url(url)
    return {"PYRITE_TEST_IRONIC": str(machines)}


def write_configs(state: Path, **values: str) -> list[str]:
    """Returns the arguments that make Ironic read them."""
    names = ("base.conf", "metal3.conf")
    for name in names:
        template = Template((HERE / name).read_text())
        (state / name).write_text(template.substitute(values, state=state))
    return [f"--config-file={state / name}" for name in names]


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
