"""What the simulator costs as its fleet grows, as requests pile up, and at rest."""

import time
from collections.abc import Iterator
from pathlib import Path

from rig.bench.load import PATCH, Load
from rig.bench.row import Row
from rig.fleet.api import Api
from rig.fleet.programs import cpu_seconds, megabytes, metric, start_simulator
from rig.processes import fresh_services

SMALL, LARGE = 1000, 100_000
REST_SECONDS = 10
LOOK_UP = Load("GET", "/v1/nodes/node-@node")
# With one connection, no verb overtakes the one before it.
TRANSITION = Load("PUT", "/v1/nodes/node-@node/states/provision", {"target": "@verb"}, 1)


def page(api: Api, nodes: int) -> Load:
    middle = api.get(f"/v1/nodes/node-{nodes // 2}")["uuid"]
    return Load("GET", f"/v1/nodes?limit=100&marker={middle}")


def send_until(api: Api, total: int) -> None:
    while metric(api, "requests_total") < total:
        for load in (LOOK_UP, PATCH):
            load.rate(api.url, SMALL, seconds=1)


def measure(pyrite: Path) -> Iterator[Row]:
    with fresh_services() as services:

        def start(name: str, nodes: int) -> Api:
            flags = "--timing=instant", f"--nodes={nodes}"
            return start_simulator(services, pyrite, *flags, name=name)

        small, large = start("small", SMALL), start("large", LARGE)
        yield Row(f"MB with {LARGE:,} nodes", megabytes(services, "large"))
        before = cpu_seconds(services, "large")
        time.sleep(REST_SECONDS)
        yield Row(
            f"CPU seconds in {REST_SECONDS} s at rest", cpu_seconds(services, "large") - before
        )
        for what, on_small, on_large in (
            ("Look-ups", LOOK_UP, LOOK_UP),
            ("Pages of 100", page(small, SMALL), page(large, LARGE)),
            ("Verbs, one at a time,", TRANSITION, TRANSITION),
        ):
            rate, peer = on_large.rate(large.url, LARGE), on_small.rate(small.url, SMALL)
            yield Row(f"{what} a second among {LARGE:,} nodes", rate, f"among {SMALL:,}", peer)

        steady = start("steady", SMALL)
        # The journal is full by then.
        send_until(steady, 400_000)
        full = megabytes(services, "steady")
        send_until(steady, metric(steady, "requests_total") + 1_000_000)
        what = "MB after a million more reads and patches"
        yield Row(what, megabytes(services, "steady"), "once the journal was full", full)
