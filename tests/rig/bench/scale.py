"""Provisioning a fleet, on a real API server and a simulator whose work takes no time."""

import functools
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rig.bench.audit import AuditedCluster, Sent, seconds
from rig.bench.row import Row
from rig.fleet.api import Api, Json, for_each, wait_until_none
from rig.fleet.cluster import Cluster, host_name
from rig.fleet.programs import (
    RAMDISK,
    cpu_seconds,
    megabytes,
    metric,
    start_operator,
    start_simulator,
)
from rig.processes import fresh_services

SMALL, LARGE = 1000, 10_000
QUIET_SECONDS = 3


@dataclass(frozen=True)
class Run:
    requests: list[Sent]
    identities: dict[tuple[str, str], Json]
    megabytes: float
    cpu_seconds: float
    reaction: float
    restart_seconds: float
    restart_megabytes: float


def reaction_seconds(cluster: Cluster, simulator: Api, name: str) -> float:
    began = time.monotonic()
    cluster.change(name, {"spec": {"online": False}})
    simulator.get(f"/admin/wait?node=default~{name}&power=off&timeout=110s")
    return time.monotonic() - began


def await_quiet(cluster: AuditedCluster) -> None:
    marks = [-1]

    def is_busy() -> bool:
        marks.append(cluster.mark())
        return marks[-1] != marks[-2]

    wait_until_none("the operator to rest", is_busy, 3600, QUIET_SECONDS)


@functools.cache
def provision(pyrite: Path, size: int) -> Run:
    with fresh_services() as services:
        cluster = AuditedCluster(services, pyrite)
        simulator = start_simulator(services, pyrite, "--timing=instant")
        for_each(range(size), cluster.add_simulated_host)
        identities, mark = cluster.identities(), cluster.mark()
        variables = {**RAMDISK, "PROVISIONING_LIMIT": "1000"}
        start_operator(services, pyrite, cluster.kubeconfig, simulator, variables)

        # Listing the hosts would be work for the API server, so it comes last.
        def inactive() -> int:
            services.check_alive()
            return size - metric(simulator, 'nodes{state="active"')

        wait_until_none("the nodes", inactive, size, 1)
        await_quiet(cluster)
        wait_until_none("the hosts", cluster.unprovisioned, size, 5)
        requests, cpu = cluster.requests_since(mark), cpu_seconds(services, "operator")
        reactions = [reaction_seconds(cluster, simulator, host_name(n)) for n in range(9)]
        peak = megabytes(services, "operator", "VmHWM")
        with services.stopped("operator"):
            # A new operator takes the hosts in the order of their names.
            last = max(host_name(number) for number in range(size))
        restart = reaction_seconds(cluster, simulator, last)
        second_peak = megabytes(services, "operator", "VmHWM")
        reaction = statistics.median(reactions)
        return Run(requests, identities, peak, cpu, reaction, restart, second_peak)


def costs(run: Run, size: int) -> Iterator[Row]:
    writes = [it for it in run.requests if it.is_write() and it.kind != "events"]
    yield Row(f"Kubernetes writes for each of {size:,} hosts, events aside", len(writes) / size)
    yield Row("Kubernetes requests of all kinds for each", len(run.requests) / size)
    yield Row("The operator's CPU milliseconds for each", run.cpu_seconds * 1000 / size)
    yield Row(f"The operator's peak MB with {size:,} hosts", run.megabytes)
    yield Row("Milliseconds from a spec change to its effect, among them", run.reaction * 1000)
    yield Row("Seconds from a restart to acting on the last of them", run.restart_seconds)
    yield Row("The restarted operator's peak MB by then", run.restart_megabytes)


def beside_replay(pyrite: Path) -> Iterator[Row]:
    run = provision(pyrite, SMALL)
    yield from costs(run, SMALL)
    with fresh_services() as services:
        cluster = AuditedCluster(services, pyrite)
        for_each(range(SMALL), cluster.add_simulated_host)
        bare = cluster.replay(run.requests, run.identities)
    what = f"Seconds to provision {SMALL:,} hosts"
    yield Row(what, seconds(run.requests), "its requests replayed bare", bare)


def tenfold(pyrite: Path) -> Iterator[Row]:
    small, large = provision(pyrite, SMALL), provision(pyrite, LARGE)
    yield from costs(large, LARGE)
    what = f"Seconds to provision {LARGE:,} hosts"
    yield Row(what, seconds(large.requests), f"for {SMALL:,}", seconds(small.requests))
