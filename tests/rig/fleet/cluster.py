"""A real API server with pyrite's CRDs, and hosts in its namespace `default`."""

import json
from collections.abc import Iterator
from pathlib import Path

from rig import kube
from rig.cache import programs
from rig.fleet.api import Api, Json
from rig.processes import Services, Variables, run

HOSTS = "/apis/metal3.io/v1alpha1/namespaces/default/baremetalhosts"
SECRETS = "/api/v1/namespaces/default/secrets"


def image(release: int = 1) -> Json:
    url = f"http://images.test/os-{release}"
    return {"url": f"{url}.qcow2", "checksum": f"{url}.sha256"}


def host_name(number: int) -> str:
    return f"worker-{number}"


def state_of(host: Json) -> str:
    return str(host.get("status", {}).get("provisioning", {}).get("state"))


class Cluster(Api):
    def __init__(self, services: Services, pyrite: Path, flags: Variables | None = None) -> None:
        self.kubeconfig = Path(kube.start(services, flags)["PYRITE_TEST_KUBECONFIG"])
        config = json.loads(self.kubeconfig.read_text())
        cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
        self.ca = Path(cluster["certificate-authority"])
        super().__init__(cluster["server"], {"Authorization": f"Bearer {token}"}, str(self.ca))

        crds = services.state / "crds.yaml"
        with crds.open("w") as file:
            run([pyrite, "crds"], stdout=file)
        kubectl = [str(programs("kube") / "kubectl"), f"--kubeconfig={self.kubeconfig}"]
        direct = {"no_proxy": "127.0.0.1"}
        services.prepare("crds", [*kubectl, "create", "-f", crds], direct)
        wait = ["wait", "crd", "--all", "--for=condition=Established", "--timeout=2m"]
        services.prepare("crds", [*kubectl, *wait], direct)

    def add_host(self, name: str, spec: Json, login: tuple[str, str] = ("admin", "secret")) -> None:
        data = dict(zip(("username", "password"), login, strict=True))
        self.call("POST", SECRETS, {"metadata": {"name": name}, "stringData": data})
        spec = {**spec, "online": True, "bmc": {**spec["bmc"], "credentialsName": name}}
        kind = {"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost"}
        self.call("POST", HOSTS, {**kind, "metadata": {"name": name}, "spec": spec})

    def add_simulated_host(self, number: int) -> None:
        name = host_name(number)
        spec = {
            "bmc": {"address": f"redfish://{name}.bmc.test/redfish/v1/Systems/1"},
            "bootMACAddress": "02:00:" + number.to_bytes(4).hex(":"),
            "image": image(),
        }
        self.add_host(name, spec)

    def change(self, name: str, patch: Json) -> None:
        self.call("PATCH", f"{HOSTS}/{name}", patch)

    def items(self, collection: str) -> Iterator[Json]:
        marker: str | None = ""
        while marker is not None:
            page = self.get(f"{collection}?limit=500&continue={marker}")
            yield from page["items"]
            marker = page["metadata"].get("continue") or None

    def unprovisioned(self) -> list[str]:
        hosts = self.items(HOSTS)
        return [it["metadata"]["name"] for it in hosts if state_of(it) != "provisioned"]
