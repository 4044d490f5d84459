"""Load from wrk, on loopback and for a bounded time."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rig.cache import debian_libraries, installed
from rig.fleet.api import Json
from rig.processes import RigError, run

SECONDS = 5


@dataclass(frozen=True)
class Load:
    """The placeholders are those of load.lua."""

    method: str
    path: str
    body: Json = None
    connections: int = 8

    def rate(self, url: str, nodes: int = 1, seconds: int = SECONDS) -> float:
        """Requests a second. Each must succeed, since a refusal is quicker than the work."""
        wrk = [f"{installed('wrk')}/usr/bin/wrk", "-t1", f"-c{self.connections}", f"-d{seconds}s"]
        script = ["--timeout=30s", "-s", str(Path(__file__).with_suffix(".lua")), url, "--"]
        body = json.dumps(self.body) if self.body else ""
        with tempfile.TemporaryFile("w+") as report:
            libraries = {"LD_LIBRARY_PATH": debian_libraries("wrk")}
            run([*wrk, *script, self.method, self.path, body, str(nodes)], libraries, report)
            report.seek(0)
            requests, microseconds, errors = map(int, report.readlines()[-1].split())
        if errors or not requests:
            raise RigError(f"{errors} of {requests} requests to {url} failed: {self}")
        return requests / microseconds * 1e6


PATCH = Load(
    "PATCH", "/v1/nodes/node-@node", [{"op": "add", "path": "/extra/a", "value": "@count"}]
)
