"""The operator's requests, as the API server's audit log has them, and their replay."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from rig.fleet.api import Json, for_each
from rig.fleet.cluster import HOSTS, SECRETS, Cluster
from rig.processes import RigError, Services

METHODS = {"get": "GET", "create": "POST", "update": "PUT", "delete": "DELETE"}
KINDS = [{"group": "metal3.io"}, {"group": "", "resources": ["secrets", "events"]}]
POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Request", "verbs": list(METHODS), "resources": KINDS}],
}
VERSION = re.compile(rb'"resourceVersion": ?"\d+"')
UID = re.compile(rb'"uid": ?"([^"]+)"')


@dataclass(frozen=True)
class Sent:
    method: str
    path: str
    body: bytes | None
    kind: str
    name: str
    status: int
    began: float
    ended: float

    @classmethod
    def of(cls, entry: Json) -> "Sent":
        body, target = entry.get("requestObject"), entry["objectRef"]
        began, ended = (entry[key] for key in ("requestReceivedTimestamp", "stageTimestamp"))
        return cls(
            METHODS[entry["verb"]],
            entry["requestURI"],
            json.dumps(body).encode() if body else None,
            target["resource"],
            target.get("name", ""),
            entry["responseStatus"]["code"],
            datetime.fromisoformat(began).timestamp(),
            datetime.fromisoformat(ended).timestamp(),
        )

    def is_write(self) -> bool:
        return self.method != "GET"


def seconds(requests: list[Sent]) -> float:
    return max(it.ended for it in requests) - min(it.began for it in requests)


class AuditedCluster(Cluster):
    def __init__(self, services: Services, pyrite: Path) -> None:
        policy, self.log = services.state / "audit-policy.json", services.state / "audit.log"
        policy.write_text(json.dumps(POLICY))
        flags = {"audit-policy-file": str(policy), "audit-log-path": str(self.log)}
        super().__init__(services, pyrite, {**flags, "audit-log-maxsize": "100000"})

    def mark(self) -> int:
        return self.log.stat().st_size if self.log.exists() else 0

    def requests_since(self, mark: int) -> list[Sent]:
        """Those of the operator, or of a replay. The garbage collector has a user agent."""
        with self.log.open("rb") as log:
            log.seek(mark)
            entries = (json.loads(line) for line in log if line.endswith(b"\n"))
            return [Sent.of(it) for it in entries if "kube" not in it.get("userAgent", "")]

    def identities(self) -> dict[tuple[str, str], Json]:
        return {
            (path.rpartition("/")[2], it["metadata"]["name"]): it["metadata"]
            for path in (HOSTS, SECRETS)
            for it in self.items(path)
        }

    def replay(self, requests: list[Sent], recorded: dict[tuple[str, str], Json]) -> float:
        """Sends each host's requests in order, with this cluster's IDs and versions."""
        own = self.identities()
        uids: dict[bytes, bytes] = {
            it["uid"].encode(): own[key]["uid"].encode() for key, it in recorded.items()
        }
        versions = {
            key: f'"resourceVersion":"{it["resourceVersion"]}"'.encode() for key, it in own.items()
        }
        chains = defaultdict(list)
        for it in requests:
            # A refused write is no work that the operator needed done. The few that go to the one
            # FirmwareSchema would tie the hosts' chains together.
            if not it.is_write() or (it.status < 300 and it.kind != "firmwareschemas"):
                chains[it.name.partition(".")[0]].append(it)

        def translate(found: re.Match[bytes]) -> bytes:
            # The ID of an object that is made on the way may be left empty.
            return b'"uid":"' + uids.get(found[1], b"") + b'"'

        def send(chain: list[Sent]) -> None:
            for it in chain:
                key, body = (it.kind, it.name), it.body
                if body:
                    body = VERSION.sub(versions.get(key, rb"\g<0>"), UID.sub(translate, body), 1)
                status, reply = self.send(it.method, it.path, body)
                if it.is_write() and status >= 300:
                    raise RigError(f"the replay of {it.method} {it.path} failed: {reply!r:.500}")
                if version := VERSION.search(reply):
                    versions[key] = version[0]

        mark = self.mark()
        for_each(chains.values(), send)
        return seconds(self.requests_since(mark))
