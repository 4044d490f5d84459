"""The simulator beside real Ironic, both with only fake-hardware, and beside a bare handler."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from rig import ironic, simulator
from rig.bench.load import PATCH, Load
from rig.bench.row import Row
from rig.fleet.api import Api, ironic_at, wait_until_none
from rig.fleet.programs import megabytes, start_simulator
from rig.processes import Services, free_ports, fresh_services, release_build

NODES = 200
TURNS = 3
REAL = "real Ironic"
READ = Load("GET", "/v1/nodes/node-0")
LOADS = {
    "Reads of one node": READ,
    f"Lists of {NODES} nodes, three fields each": Load(
        "GET", "/v1/nodes?fields=uuid,provision_state,power_state"
    ),
    "Patches": PATCH,
    "Creations": Load("POST", "/v1/nodes", {"driver": "fake-hardware", "name": "new-@turn-@count"}),
}


def start_seconds(pyrite: Path) -> float:
    began = time.monotonic()
    with simulator.serving(pyrite, "--profile=fake") as (url, _):
        ironic_at(url).get("/v1")
        return time.monotonic() - began


def restart_seconds(services: Services, real: Api) -> float:
    """Its database exists already, and its files have been read before."""
    with services.stopped("ironic"):
        began = time.monotonic()
    services.await_url(f"{real.url}/v1")
    return time.monotonic() - began


def start_bare(services: Services, profile: str, reply: bytes) -> str:
    # It is in the crate of the commands, which a release build leaves unoptimised.
    optimised = "--config=profile.release.package.pyrite.opt-level=3"
    built = release_build("--bin=bare-axum", "--features=benchmark", optimised, profile=profile)
    program = built.with_name("bare-axum")
    (port,), file = free_ports(1), services.state / "reply.json"
    file.write_bytes(reply)
    services.start("bare", [program, str(port), file])
    services.await_url(f"http://127.0.0.1:{port}{READ.path}")
    return f"http://127.0.0.1:{port}"


def in_turns(load: Load, own: str, other: str, rest: Callable[[], object]) -> list[float]:
    """The median rate of each. A machine's speed drifts too much for one measurement of each."""
    turns = []
    for turn in range(TURNS):
        # A name can be given only once.
        fresh = replace(load, body=json.loads(json.dumps(load.body).replace("@turn", str(turn))))
        turns.append([fresh.rate(url, NODES, seconds=4) for url in (own, other)])
        rest()
    return [statistics.median(rates) for rates in zip(*turns, strict=True)]


def measure(pyrite: Path) -> Iterator[Row]:
    with fresh_services() as services:
        real = ironic_at(ironic.start_fake(services))
        own_start = statistics.median(start_seconds(pyrite) for _ in range(9))
        real_start = restart_seconds(services, real)
        yield Row("Milliseconds until it serves", own_start * 1000, REAL, real_start * 1000)
        own = start_simulator(services, pyrite, "--profile=fake")
        own.get("/v1")
        wait_until_none("a conductor", lambda: not real.get("/v1/drivers")["drivers"], 60, 0.2)
        sizes = megabytes(services, "simulator"), megabytes(services, "ironic")
        yield Row("MB at the start", sizes[0], REAL, sizes[1])

        for api in (own, real):
            for number in range(NODES):
                api.call("POST", "/v1/nodes", {"driver": "fake-hardware", "name": f"node-{number}"})
        bare = start_bare(services, pyrite.parent.name, own.send(READ.method, READ.path)[1])
        ours, theirs = in_turns(READ, own.url, bare, lambda: None)
        yield Row("Reads of one node, a second", ours, "a bare axum handler", theirs)
        for what, load in LOADS.items():
            # Real Ironic still works on the requests that wrk left behind.
            ours, theirs = in_turns(load, own.url, real.url, lambda: real.get("/v1/nodes/detail"))
            yield Row(f"{what}, a second", ours, REAL, theirs)
