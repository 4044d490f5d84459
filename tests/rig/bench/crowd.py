"""What the simulator costs when many things happen at once, at one size and at ten times that."""

import contextlib
import json
import resource
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from rig.bench.row import Row
from rig.fleet.api import Api, for_each, wait_until_none
from rig.fleet.programs import cpu_seconds, megabytes, metric, start_simulator
from rig.processes import RigError, fresh_services

IMAGE = "http://images.test/os.qcow2"
IDLE = "POST", "/admin/clock/advance", {"until": "idle"}
# CPU time is counted in hundredths of a second, so the small size is played this often.
TIMES = 10


def deploy(api: Api, count: int) -> None:
    path = "/v1/nodes/n-{}/states/provision"
    for_each(range(count), lambda it: api.call("PUT", path.format(it), {"target": "active"}))
    api.call(*IDLE)


def with_waits(api: Api, count: int) -> None:
    url = urlsplit(api.url)
    with contextlib.ExitStack() as stack:
        waits = []
        for number in range(count):
            waits.append(
                stack.enter_context(socket.create_connection((url.hostname, url.port or 0)))
            )
            request = f"GET /admin/wait?node=n-{number}&state=active&timeout=2m HTTP/1.1"
            waits[-1].sendall(f"{request}\r\nHost: {url.netloc}\r\n\r\n".encode())
        wait_until_none("the waits", lambda: count - metric(api, "waits"), 60, 0.05)
        deploy(api, count)
        if any(wait.recv(12) != b"HTTP/1.1 200" for wait in waits):
            raise RigError("a wait has failed")


def with_rules(api: Api, count: int) -> None:
    for number in range(count):
        when = {"node": f"n-{number}", "state": "wait call-back"}
        api.call("POST", "/admin/rules", {"when": when, "then": {"delay": "1m"}})
    deploy(api, count)


def allocate(api: Api, count: int) -> None:
    for_each(range(count), lambda _: api.call("POST", "/v1/allocations", {"resource_class": "n"}))
    api.call(*IDLE)
    if api.get("/v1/nodes?associated=false")["nodes"]:
        raise RigError("a node was not allocated")


def cost(pyrite: Path, work: Callable[[Api, int], None], count: int, times: int) -> float:
    """The CPU seconds of the simulator, once."""
    fleet = [{"name": "n", "count": count, "image": IMAGE, "fields": {"resource_class": "n"}}]
    lab = {"clock": "manual", "max_concurrent_deploy": 0, "fleet": fleet}
    with fresh_services() as services:
        (services.state / "lab.json").write_text(json.dumps(lab))
        api = start_simulator(services, pyrite, f"--config={services.state}/lab.json")
        before = cpu_seconds(services, "simulator")
        for _ in range(times):
            work(api, count)
            api.call("POST", "/admin/reset", {})
        return (cpu_seconds(services, "simulator") - before) / times


def beside_a_busy_sandbox(pyrite: Path) -> Row:
    with fresh_services() as services, ThreadPoolExecutor(4) as pool:
        api = start_simulator(services, pyrite)
        api.call("PUT", "/admin/sandboxes/busy", {"nodes": 50_000})
        began = time.monotonic()
        work = [pool.submit(api.call, "POST", "/sandboxes/busy/admin/reset", {}) for _ in range(4)]
        delays = []
        while not all(it.done() for it in work):
            asked = time.monotonic()
            api.get("/v1/nodes")
            delays.append(time.monotonic() - asked)
        busy = (time.monotonic() - began) * 1000
        return Row(
            "Longest read beside a busy sandbox, in ms", max(delays) * 1000, "its work", busy
        )


def after_deletions(pyrite: Path) -> Row:
    def come_and_go(_: int) -> None:
        node = api.call("POST", "/v1/nodes", {"driver": "fake-hardware"})
        api.call("DELETE", f"/v1/nodes/{node['uuid']}")

    with fresh_services() as services:
        api, sizes = start_simulator(services, pyrite, "--profile=fake"), []
        # The journal is full after the first lot.
        for _ in range(2):
            for_each(range(50_000), come_and_go)
            sizes.append(megabytes(services, "simulator"))
        return Row("MB after 100,000 nodes came and went", sizes[1], "after 50,000", sizes[0])


def measure(pyrite: Path) -> Iterator[Row]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for what, work, count in (
        ("deployments, each with a wait", with_waits, 100),
        ("deployments, each with a rule", with_rules, 100),
        ("allocations", allocate, 500),
    ):
        large, small = cost(pyrite, work, 10 * count, 2), cost(pyrite, work, count, 2 * TIMES)
        yield Row(f"CPU seconds for {10 * count:,} {what}", large, f"for {count}", small)
    yield beside_a_busy_sandbox(pyrite)
    yield after_deletions(pyrite)
