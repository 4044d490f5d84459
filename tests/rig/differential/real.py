"""Real Ironic as a side. Its database is read and emptied directly, to spare it requests."""

import sqlite3
import time
from collections.abc import Callable

from rig import ironic
from rig.differential.story import Control, Profile
from rig.processes import RigError, Services

CONFIGS: dict[Profile, tuple[str, ...]] = {
    "fake": (*ironic.FAKE, "steady.conf"),
    "metal3": (*ironic.METAL3, "steady.conf"),
}
WAIT_SECONDS = 120
POLL_SECONDS = 0.005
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
        return {}

    def settle(self) -> None:
        wait_for("nodes and allocations to settle", lambda: not self.rows(BUSY))

    def control(self, step: Control) -> None:
        raise RigError(f"{step} needs a machine, which only the profile metal3 has")


def start_fake(services: Services) -> RealIronic:
    return RealIronic(services, ironic.start_fake(services, CONFIGS["fake"]))
