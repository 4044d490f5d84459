"""Fixtures to copy: one simulator for the whole run, and a sandbox of it for each test."""

import json
import subprocess
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import openstack
import pytest


@dataclass
class World:
    """The simulator, or a sandbox. `url` is Ironic's endpoint, with the admin API below it."""

    url: str

    def admin(self, method: str, route: str, body: object = None, **query: str) -> dict[str, Any]:
        url = f"{self.url}/admin/{route}?{urllib.parse.urlencode(query)}"
        data = None if body is None else json.dumps(body).encode()
        try:
            with urllib.request.urlopen(urllib.request.Request(url, data, method=method)) as reply:
                return dict(json.loads(reply.read() or "{}"))
        except urllib.error.HTTPError as error:
            # The body names the mistake, or says what a wait saw instead.
            raise AssertionError(f"{method} {url}: {error.read().decode()}") from None


@pytest.fixture(scope="session")
def simulator() -> Iterator[World]:
    command = ["pyrite", "sim", "--listen", "127.0.0.1:0", "--timing", "instant"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            # The first line comes once it is ready.
            line = process.stdout.readline()
            assert line.startswith("listening on "), "the simulator did not start"
            yield World(line.split()[-1])
        finally:
            process.terminate()


@pytest.fixture
def sandbox(simulator: World) -> Iterator[World]:
    """A new world with one available node, `node-0`, and a clock that only the test moves."""
    route = f"sandboxes/{uuid.uuid4()}"
    yield World(simulator.admin("PUT", route, {"nodes": 1, "clock": "manual"})["url"])
    simulator.admin("DELETE", route)


@pytest.fixture
def cloud(sandbox: World) -> Iterator[openstack.connection.Connection]:
    # Unlike `openstack.connect`, this reads neither clouds.yaml nor OS_* variables.
    with openstack.connection.Connection(
        auth_type="none", baremetal_endpoint_override=sandbox.url
    ) as connection:
        yield connection
