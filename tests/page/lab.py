"""A simulator for the page to show."""

import contextlib
import json
import subprocess
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rig.simulator import program, serving

PROGRAM = program()
IMAGE = {"image_source": "http://images.test/os.qcow2", "image_checksum": "0" * 64}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Lab:
    url: str
    process: subprocess.Popen[str]

    def send(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        headers = {"Content-Type": "application/json", "X-OpenStack-Ironic-API-Version": "latest"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        with DIRECT.open(request, timeout=60) as reply:
            return dict(json.loads(reply.read() or "{}"))

    def rule(self, when: dict[str, str], then: dict[str, object], **rest: object) -> None:
        self.send("POST", "/admin/rules", {"when": when, "then": then, **rest})

    def verb(self, node: str, target: str) -> None:
        self.send("PUT", f"/v1/nodes/{node}/states/provision", {"target": target})

    def deploy(self, node: str) -> None:
        patch = [{"op": "add", "path": "/instance_info", "value": IMAGE}]
        self.send("PATCH", f"/v1/nodes/{node}", patch)
        self.verb(node, "active")

    def advance(self, by: str | None = None) -> None:
        self.send("POST", "/admin/clock/advance", {"by": by} if by else {"until": "idle"})


@contextlib.contextmanager
def simulator(*flags: str) -> Iterator[Lab]:
    with serving(PROGRAM, "--clock", "manual", *flags) as (url, process):
        yield Lab(url, process)
