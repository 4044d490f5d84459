"""A host's life on real Ironic: enrol, inspect, clean, deploy, clean, power off and remove."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from rig import ironic
from rig.bench.row import Row
from rig.fleet.api import Api, Json, ironic_at, wait_until_none
from rig.fleet.cluster import HOSTS, Cluster
from rig.fleet.programs import start_operator
from rig.processes import RigError, fresh_services

LIVES = 3
POLL_SECONDS = 0.1
WAIT_SECONDS = 300
RAMDISK = ("deploy_kernel", "deploy_ramdisk")


def through_operator(cluster: Cluster, rig: Json, machine: Json) -> None:
    image = {"url": rig["image_url"], "format": "raw", "checksumType": "sha256"}
    spec = {
        "bmc": {"address": f"redfish+{machine['redfish_url']}"},
        "bootMACAddress": machine["mac"],
        "image": {**image, "checksum": rig["image_sha256"]},
    }
    cluster.add_host(machine["name"], spec, (machine["username"], machine["password"]))
    wait_until_none("the host", cluster.unprovisioned, WAIT_SECONDS, POLL_SECONDS)
    cluster.call("DELETE", f"{HOSTS}/{machine['name']}")
    wait_until_none("its end", lambda: list(cluster.items(HOSTS)), WAIT_SECONDS, POLL_SECONDS)


def directly(api: Api, rig: Json, machine: Json) -> None:
    node = f"/v1/nodes/{machine['name']}"

    def insist(method: str, path: str, body: Json = None) -> None:
        """The agent's heartbeat locks the node at times of its own."""

        def is_locked() -> bool:
            status, reply = api.send(method, path, body and json.dumps(body).encode())
            if status >= 300 and status != 409:
                raise RigError(f"{method} {path} answered {status}: {reply!r}")
            return status == 409

        wait_until_none("the lock", is_locked, WAIT_SECONDS, POLL_SECONDS)

    def drive(kind: str, target: str, outcome: str) -> None:
        insist("PUT", f"{node}/states/{kind}", {"target": target})
        field = f"{kind}_state"

        def is_under_way() -> bool:
            seen = api.get(f"{node}?fields={field},target_{field}")
            return bool(seen[field] != outcome or seen[f"target_{field}"])

        wait_until_none(outcome, is_under_way, WAIT_SECONDS, POLL_SECONDS)

    address, _, system = machine["redfish_url"].partition("/redfish")
    bmc = {"address": address, "system_id": f"/redfish{system}"}
    bmc |= {key: machine[key] for key in ("username", "password")}
    info = {f"redfish_{key}": value for key, value in bmc.items()}
    info |= {key: rig[f"{key}_url"] for key in RAMDISK}
    image = {"image_source": rig["image_url"], "image_disk_format": "raw"}
    image |= {"image_os_hash_algo": "sha256", "image_os_hash_value": rig["image_sha256"]}
    fields = {"name": machine["name"], "driver": "redfish", "boot_interface": "ipxe"}
    fields |= {"driver_info": info, "instance_info": image, "properties": {"cpu_arch": "x86_64"}}
    uuid = api.call("POST", "/v1/nodes", fields)["uuid"]
    api.call("POST", "/v1/ports", {"node_uuid": uuid, "address": machine["mac"]})
    drive("provision", "manage", "manageable")
    drive("provision", "inspect", "manageable")
    drive("provision", "provide", "available")
    drive("provision", "active", "active")
    drive("provision", "deleted", "available")
    drive("power", "power off", "power off")
    insist("DELETE", node)


def measure(pyrite: Path) -> Iterator[Row]:
    with fresh_services() as services:
        cluster = Cluster(services, pyrite)
        (description,) = ironic.start(services).values()
        rig = json.loads(Path(description).read_text())
        api, machines = ironic_at(rig["ironic_url"]), iter(rig["machines"])
        wait_until_none("a conductor", lambda: not api.get("/v1/drivers")["drivers"], 60, 0.2)
        ramdisk = {f"{key}_url".upper(): rig[f"{key}_url"] for key in RAMDISK}
        start_operator(services, pyrite, cluster.kubeconfig, api, ramdisk)

        direct, operated = [], []
        for _ in range(LIVES):
            began = time.monotonic()
            directly(api, rig, next(machines))
            between = time.monotonic()
            through_operator(cluster, rig, next(machines))
            direct.append(between - began)
            operated.append(time.monotonic() - between)
    what, peer = "Seconds of a host's life on real Ironic", "driving Ironic directly"
    yield Row(what, statistics.median(operated), peer, statistics.median(direct))
