"""Real processes and 200 hosts, with everything failing. The servers are the judges."""

import random
import sys
from collections.abc import Callable
from pathlib import Path

from rig.fleet.api import Json, for_each, wait_until_none
from rig.fleet.cluster import HOSTS, SECRETS, Cluster, host_name, image, state_of
from rig.fleet.programs import RAMDISK, metric, start_operator, start_simulator
from rig.fleet.relay import Relay
from rig.processes import RigError, Services, Variables, fresh_services, release_build

SIZE = 200
ROUNDS = 20
SEED = 0
FAILING_SHARE = 0.2
# A round ends once the operator has sent Ironic this many requests, so it is struck in mid-work.
REQUESTS_A_ROUND = 150
WAIT_SECONDS = 600
DETACHED = "baremetalhost.metal3.io/detached"


class Soak:
    def __init__(self, services: Services, pyrite: Path) -> None:
        self.services, self.dice = services, random.Random(SEED)
        self.cluster = Cluster(services, pyrite)
        self.relay = Relay(services, self.cluster, SEED)
        self.ironic = start_simulator(services, pyrite, "--timing", "fast")
        start_operator(services, pyrite, self.relay.kubeconfig, self.ironic, RAMDISK)
        # The counters of each server that nothing may touch again.
        self.protected: dict[str, Json] = {}

    def play(self) -> None:
        settled, late = range(SIZE // 2), range(SIZE // 2, SIZE)
        for_each(settled, self.cluster.add_simulated_host)
        self.converge()
        changes = [self.keep, self.switch_off, self.detach_and_delete, self.reimage, self.delete]
        fates = {host_name(number): self.dice.choice(changes) for number in settled}
        for name in [name for name, fate in fates.items() if fate in changes[:3]]:
            self.protected[name] = self.server(name)["counters"]

        rules = self.spoil_requests()
        faults = [self.kill_operator, self.expire_watches, self.restart_ironic("keep")]
        faults += [self.kill_operator, self.restart_api_server, self.restart_ironic("lose")]
        for turn in range(ROUNDS):
            for_each(late[turn::ROUNDS], self.cluster.add_simulated_host)
            for name in map(host_name, settled[turn::ROUNDS]):
                fates[name](name)
            self.let_it_work()
            faults[turn % len(faults)]()
        hits = sum(self.ironic.get(rule)["hits"] for rule in rules)
        if not (hits and self.relay.failed and self.relay.expired):
            raise RigError("a kind of fault never struck")

        self.relay.failing_share = 0
        for rule in rules:
            self.ironic.call("DELETE", rule)
        # A failed operation has a back-off of minutes, which a restart cuts short.
        self.kill_operator()
        self.converge()
        self.check_servers()
        self.empty()
        print(
            f"{SIZE} hosts converged after {ROUNDS} faults, {hits} failed requests to Ironic, "
            f"{self.relay.failed} to the API server, and {self.relay.expired} expired watches; "
            f"{len(self.protected)} provisioned servers were not touched"
        )

    def spoil_requests(self) -> list[str]:
        self.relay.failing_share, half = FAILING_SHARE, FAILING_SHARE / 2
        # The second rule sees only what the first has spared.
        faults = [({"status": 503}, half), ({"drop": True, "applied": True}, half / (1 - half))]
        rules = [{"when": {"path": "/v1*"}, "then": it, "probability": p} for it, p in faults]
        return [
            f"/admin/rules/{self.ironic.call('POST', '/admin/rules', it)['id']}" for it in rules
        ]

    def let_it_work(self) -> None:
        def sent() -> int:
            self.services.check_alive()
            return metric(self.ironic, 'requests_total{api="ironic"')

        goal = sent() + self.dice.randint(1, REQUESTS_A_ROUND)
        wait_until_none("requests to Ironic", lambda: max(0, goal - sent()), WAIT_SECONDS, 0.05)

    def server(self, name: str) -> Json:
        return self.ironic.get(f"/admin/servers?node=default~{name}")["servers"][0]

    def keep(self, name: str) -> None:
        self.cluster.change(name, {"metadata": {"labels": {"kept": "true"}}})

    def switch_off(self, name: str) -> None:
        self.protected[name]["power_offs"] += 1
        self.cluster.change(name, {"spec": {"online": False}})

    def detach_and_delete(self, name: str) -> None:
        self.cluster.change(name, {"metadata": {"annotations": {DETACHED: ""}}})
        self.cluster.call("DELETE", f"{HOSTS}/{name}")

    def reimage(self, name: str) -> None:
        self.cluster.change(name, {"spec": {"image": image(2)}})

    def delete(self, name: str) -> None:
        self.cluster.call("DELETE", f"{HOSTS}/{name}")

    def kill_operator(self) -> None:
        with self.services.stopped("operator"):
            print("killed the operator", file=sys.stderr)

    def expire_watches(self) -> None:
        self.relay.era += 1

    def restart_api_server(self) -> None:
        with self.services.stopped("kube-apiserver"):
            print("killed the API server", file=sys.stderr)
        self.services.await_url(f"{self.cluster.url}/readyz", self.cluster.headers, self.cluster.ca)

    def restart_ironic(self, database: str) -> Callable[[], None]:
        restart = {"database": database, "down_for": "1s"}
        return lambda: self.ironic.call("POST", "/admin/restart", restart)

    def unconverged(self) -> list[str]:
        self.services.check_alive()
        nodes = {node["name"]: node for node in self.ironic.get("/admin/nodes")["nodes"]}
        amiss = []
        for host in self.cluster.items(HOSTS):
            name, spec, status = host["metadata"]["name"], host["spec"], host.get("status", {})
            node = nodes.pop(f"default~{name}", {})
            if not (
                (state_of(host), status.get("operationalStatus")) == ("provisioned", "OK")
                and "deletionTimestamp" not in host["metadata"]
                and status["poweredOn"] == spec["online"]
                and node.get("provision_state") == "active"
                and self.server(name)["image"] == spec["image"]["url"]
                and (self.server(name)["power"] == "on") == spec["online"]
            ):
                amiss.append(f"{name}: {state_of(host)} {status.get('errorMessage', '')}")
        return amiss + [f"the node {name} has no host" for name in nodes]

    def converge(self) -> None:
        wait_until_none("the hosts to converge", self.unconverged, WAIT_SECONDS, 2)

    def check_servers(self) -> None:
        for name, counters in self.protected.items():
            if (found := self.server(name)["counters"]) != counters:
                raise RigError(f"the server of {name} has {found}, not {counters}")

    def empty(self) -> None:
        def left_over() -> list[str]:
            held = [it for it in self.cluster.items(SECRETS) if it["metadata"].get("finalizers")]
            objects = [*self.cluster.items(HOSTS), *held]
            nodes = self.ironic.get("/admin/nodes")["nodes"]
            return [it["metadata"]["name"] for it in objects] + [it["name"] for it in nodes]

        self.cluster.call("DELETE", HOSTS)
        wait_until_none("every host, node and finalizer to go", left_over, WAIT_SECONDS, 2)


def soak(_variables: Variables) -> None:
    pyrite = release_build()
    with fresh_services() as services:
        Soak(services, pyrite).play()
