"""Real Ironic as a side. Its database is read and emptied directly, to spare it requests."""

import base64
import json
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from rig import ironic
from rig.differential.story import (
    Control,
    Equip,
    Fail,
    Heard,
    Hold,
    Json,
    Profile,
    Release,
    Strand,
    Until,
)
from rig.differential.wire import call
from rig.processes import RigError, Services

CONFIGS: dict[Profile, tuple[str, ...]] = {
    "fake": (*ironic.FAKE, "steady.conf"),
    "metal3": (*ironic.METAL3, "steady.conf", "switches.conf"),
}
WAIT_SECONDS = 60
POLL_SECONDS = 0.005
CALL_SECONDS = 0.2
LAST_SEEN = "2999-01-01 00:00:00.000001"
LASTING_TABLES = ("alembic_version", "conductors", "conductor_hardware_interfaces")
# The name of every state in which Ironic itself is at work ends in "ing".
BUSY = """
    SELECT uuid FROM nodes WHERE reservation IS NOT NULL OR provision_state LIKE '%ing'
    UNION ALL SELECT uuid FROM allocations WHERE state = 'allocating'
"""


def wait_for(what: str, holds: Callable[[], object], pause: float = POLL_SECONDS) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            raise RigError(f"real Ironic: waited {WAIT_SECONDS} s for {what}")
        time.sleep(pause)


def may_resume_twice(node: sqlite3.Row) -> bool:
    """Whether the node waits in a BIOS step that another step follows.

    A heartbeat and a periodic task both end that wait. If they meet, the later one ends the wait of
    the next step, which is then skipped. So the agent keeps quiet, and the task alone goes on.
    """
    info = json.loads(node["driver_internal_info"] or "{}")
    for kind in ("clean", "service"):
        step = json.loads(node[f"{kind}_step"] or "{}") or {}
        if step.get("interface") == "bios" and step != info[f"{kind}_steps"][-1]:
            return True
    return False


class RealIronic:
    def __init__(self, services: Services, url: str) -> None:
        self.url = url
        self.database = sqlite3.connect(ironic.database(services), timeout=WAIT_SECONDS)
        self.database.row_factory = sqlite3.Row
        # The API is up before the conductor has registered its drivers.
        wait_for("the conductor", lambda: self.rows("SELECT 1 FROM conductor_hardware_interfaces"))

    def rows(self, query: str, *values: str) -> list[sqlite3.Row]:
        return self.database.execute(query, values).fetchall()

    def begin(self) -> dict[str, str]:
        self.settle()
        with self.database:
            for (table,) in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'"):
                if table not in LASTING_TABLES:
                    self.database.execute(f"DELETE FROM {table}")
            # On SQLite the conductor never renews its record, and would look dead after a minute.
            self.database.execute("UPDATE conductors SET updated_at = ?", [LAST_SEEN])
        return {}

    def settle(self) -> None:
        wait_for("nodes and allocations to settle", lambda: not self.rows(BUSY))

    def control(self, step: Control) -> None:
        if not isinstance(step, Strand):
            raise RigError(f"{step} needs a machine, which only the profile metal3 has")
        call("POST", f"{self.url}/v1/nodes", step.node)
        with self.database:
            self.database.execute("UPDATE nodes SET conductor_group = ?", [step.group])


class RealMetal3(RealIronic):
    """Each story gets a machine that was never used, whose agent calls in only during Until.

    An agent left to itself would lock the node at times of its own choosing.
    """

    def __init__(self, services: Services, rig: Json) -> None:
        super().__init__(services, rig["ironic_url"])
        self.files = rig["image_url"].rpartition("/")[0]
        self.unused = iter(rig["machines"])
        self.machine: Json = {}
        self.controls = ""

    def begin(self) -> dict[str, str]:
        super().begin()
        machine = self.machine = next(self.unused)
        self.controls = machine["control_url"]
        self.control(Hold("calls"))
        return {
            "bmc": machine["redfish_url"].partition("/redfish")[0],
            "system": machine["uuid"],
            "password": machine["password"],
            "mac": machine["mac"],
            "files": self.files,
            "agent": self.controls.replace("/machines/", "/agents/"),
        }

    def control(self, step: Control) -> None:
        match step:
            case Hold(what):
                call("PUT", f"{self.controls}/hold/{what}")
            case Release(what):
                call("DELETE", f"{self.controls}/hold/{what}")
            case Fail(name):
                call("PUT", f"{self.controls}/fail/{name}")
            case Equip():
                login = base64.b64encode("{username}:{password}".format(**self.machine).encode())
                url = f"{self.machine['redfish_url']}/Equip"
                call("POST", url, Authorization=f"Basic {login.decode()}")
            case Heard(node, status):
                noted = json.dumps({"agent_status": status}).strip("{}")
                wait_for(str(step), lambda: noted in self.node(node)["driver_internal_info"])
                self.settle()
            case Until():
                wait_for(str(step), lambda: self.advance(step), CALL_SECONDS)
            case Strand():
                super().control(step)

    def node(self, ident: str) -> sqlite3.Row:
        for row in self.rows("SELECT * FROM nodes WHERE ? IN (uuid, name)", ident):
            return row
        raise RigError(f"real Ironic has no node {ident}")

    def advance(self, goal: Until) -> bool:
        """True if the node has arrived. If not, its agent calls in once."""
        self.settle()
        node = self.node(goal.node)
        state = node["provision_state"]
        steps = [
            json.loads(node[f"{kind}_step"] or "{}") for kind in ("clean", "deploy", "service")
        ]
        if state == goal.state and goal.step in [None, *(x.get("step") for x in steps if x)]:
            return not node["reservation"]
        if "wait" not in state and not self.rows(BUSY):
            raise RigError(f"real Ironic's node rests in {state}: {node['last_error']}")
        if may_resume_twice(node):
            return False
        if call("POST", f"{self.controls}/call")["heartbeat"]:
            # Ironic answers first, and takes the lock afterwards.
            before = node["updated_at"]
            wait_for("the heartbeat's lock", lambda: self.node(goal.node)["updated_at"] != before)
        return False


def start(
    services: Services, release: ironic.Release, profile: Profile, stories: int
) -> RealIronic:
    if profile == "fake":
        return RealIronic(services, ironic.start_fake(services, CONFIGS[profile], release))
    (description,) = ironic.start(services, CONFIGS[profile], stories, release).values()
    return RealMetal3(services, json.loads(Path(description).read_text()))
