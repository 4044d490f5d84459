"""A controller that gives each Claim a free host, and provisions it with the Claim's image.

It has a race: it chooses from its cache, which may not show yet that a host has been taken.
With MENDED set, the write names the version that was chosen, and is refused if that is stale.
"""

import os
from dataclasses import dataclass
from typing import Any

import kopf
import pykube

MENDED = bool(os.environ.get("MENDED"))
API = pykube.HTTPClient(pykube.KubeConfig.from_env())


@dataclass(frozen=True)
class Host:
    name: str
    version: str
    is_available: bool
    consumer: str | None


@kopf.index("metal3.io", "baremetalhosts")
def hosts(namespace: str, name: str, body: kopf.Body, **_: object) -> dict[str, Host]:
    is_available = body.status.get("provisioning", {}).get("state") == "available"
    consumer = body.spec.get("consumerRef", {}).get("name")
    return {namespace: Host(name, body.meta["resourceVersion"], is_available, consumer)}


@kopf.on.create("example.test", "claims")
def claim(
    namespace: str, name: str, spec: kopf.Spec, patch: kopf.Patch, hosts: kopf.Index, **_: object
) -> None:
    known = sorted(hosts.get(namespace, []), key=lambda host: host.name)
    own = [host for host in known if host.consumer == name]
    free = [host for host in known if host.is_available and host.consumer is None]
    if not own and not free:
        raise kopf.TemporaryError("no host is free", delay=1)
    if not own:
        take(namespace, free[0], name, spec["image"])
    patch.status["host"] = (own or free)[0].name


def take(namespace: str, host: Host, claim: str, image: str) -> None:
    change: dict[str, Any] = {
        "spec": {
            "consumerRef": {"kind": "Claim", "namespace": namespace, "name": claim},
            "image": {"url": image, "checksum": f"{image}.sha256"},
        }
    }
    if MENDED:
        change["metadata"] = {"resourceVersion": host.version}
    reply = API.patch(
        version="metal3.io/v1alpha1",
        namespace=namespace,
        url=f"baremetalhosts/{host.name}",
        headers={"Content-Type": "application/merge-patch+json"},
        json=change,
    )
    if not reply.ok:
        raise kopf.TemporaryError(f"cannot take {host.name}: {reply.status_code}", delay=0.1)
