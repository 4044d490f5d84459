"""pyrite's two servers as services, and what a service costs."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from rig import simulator
from rig.fleet.api import Api, ironic_at
from rig.processes import Services, Variables

RAMDISK = {
    "DEPLOY_KERNEL_URL": "http://images.test/agent.kernel",
    "DEPLOY_RAMDISK_URL": "http://images.test/agent.initramfs",
}


def start_simulator(services: Services, pyrite: Path, *flags: str, name: str = "simulator") -> Api:
    return ironic_at(simulator.start(services, name, pyrite, *flags))


def start_operator(
    services: Services, pyrite: Path, kubeconfig: Path, ironic: Api, variables: Variables = RAMDISK
) -> None:
    off = ["--kube-api-qps=0", "--metrics-addr=0", "--health-addr=0", "--webhook-port=0"]
    command = [
        str(pyrite),
        "operator",
        f"--kubeconfig={kubeconfig}",
        "--ironic-endpoint",
        ironic.url,
    ]
    services.start("operator", [*command, *off], {"no_proxy": "127.0.0.1", **variables})


def metric(api: Api, beginning: str) -> int:
    """The sum of the simulator's samples that begin so."""
    lines = api.send("GET", "/metrics")[1].decode().splitlines()
    return sum(int(it.split()[-1]) for it in lines if it.startswith(f"pyrite_sim_{beginning}"))


def processes(services: Services, name: str) -> Iterator[Path]:
    """The folders in /proc of a service's process group."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            if os.getpgid(int(folder.name)) == services.running[name].pid:
                yield folder


def megabytes(services: Services, name: str, gauge: str = "VmRSS") -> float:
    lines = [it for own in processes(services, name) for it in (own / "status").open()]
    return sum(int(it.split()[1]) for it in lines if it.startswith(f"{gauge}:")) * 1024 / 1e6


def cpu_seconds(services: Services, name: str) -> float:
    stats = [(it / "stat").read_text().rpartition(")")[2] for it in processes(services, name)]
    ticks = sum(int(number) for it in stats for number in it.split()[11:13])
    return ticks / os.sysconf("SC_CLK_TCK")
