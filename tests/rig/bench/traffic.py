"""How much the operator asks of Ironic, over the lives of 100 hosts and at rest."""

import time
from collections.abc import Iterator
from pathlib import Path

from rig.bench.audit import AuditedCluster
from rig.bench.row import Row
from rig.bench.scale import await_quiet
from rig.fleet.api import for_each, wait_until_none
from rig.fleet.cluster import HOSTS
from rig.fleet.programs import metric, start_operator, start_simulator
from rig.processes import fresh_services

SIZE = 100
REST_SECONDS = 60
REQUESTS = 'requests_total{api="ironic"'
SLOW = {"when": {"path": "/v1/nodes"}, "then": {"delay": "1s"}}


def measure(pyrite: Path) -> Iterator[Row]:
    with fresh_services() as services:
        cluster, simulator = AuditedCluster(services, pyrite), start_simulator(services, pyrite)

        def rest() -> tuple[int, int]:
            """The list pages of a minute, and the other requests."""
            seq = simulator.get("/admin/journal")["entries"][-1]["seq"]
            time.sleep(REST_SECONDS)
            entries = simulator.get(f"/admin/journal?after={seq}")["entries"]
            paths = [it["path"] for it in entries if it["kind"] == "request"]
            return paths.count("/v1/nodes"), len(paths) - paths.count("/v1/nodes")

        start_operator(services, pyrite, cluster.kubeconfig, simulator)
        for_each(range(SIZE), cluster.add_simulated_host)
        wait_until_none("the hosts", cluster.unprovisioned, 600, 1)
        await_quiet(cluster)
        first_half, mark = metric(simulator, REQUESTS), cluster.mark()

        pages, others = rest()
        yield Row(f"List pages in a minute, with {SIZE} idle hosts", pages)
        yield Row("Other requests to Ironic in that minute", others)
        yield Row("Kubernetes requests in that minute", len(cluster.requests_since(mark)))
        rule = simulator.call("POST", "/admin/rules", SLOW)["id"]
        yield Row("List pages in a minute, if each takes 1 s", rest()[0], "if none does", pages)
        simulator.call("DELETE", f"/admin/rules/{rule}")

        before = metric(simulator, REQUESTS)
        cluster.call("DELETE", HOSTS)
        wait_until_none("the hosts to go", lambda: len(list(cluster.items(HOSTS))), 600, 1)
        life = first_half + metric(simulator, REQUESTS) - before
        yield Row(f"Ironic requests in the life of each of {SIZE} hosts", life / SIZE)
