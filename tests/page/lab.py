"""A simulator for the page to show."""

import contextlib
import http.client
import json
import subprocess
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rig.simulator import program, serving

PROGRAM = program()
IMAGE = {"image_source": "http://images.test/os.qcow2", "image_checksum": "0" * 64}
HEADERS = {"Content-Type": "application/json", "X-OpenStack-Ironic-API-Version": "latest"}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Lab:
    url: str
    process: subprocess.Popen[str]

    def send(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, HEADERS, method=method)
        with DIRECT.open(request, timeout=60) as reply:
            return dict(json.loads(reply.read() or "{}"))

    @contextlib.contextmanager
    def begin(self, method: str, path: str, body: object) -> Iterator[http.client.HTTPConnection]:
        """Sends a request, and does not wait for its reply."""
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=60)
        with contextlib.closing(connection):
            connection.request(method, path, json.dumps(body), HEADERS)
            yield connection

    def rule_ids(self) -> list[int]:
        return [rule["id"] for rule in self.send("GET", "/admin/rules")["rules"]]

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
