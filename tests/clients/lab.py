"""A simulator for each test, and the cloud configuration that points clients at it."""

import contextlib
import json
import os
import tempfile
import unittest
import urllib.parse
import urllib.request
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from rig.simulator import program, serving

HERE = Path(__file__).parent
CLOUD = "pyrite"
PASSWORD = "never-journalled"
IMAGE, NEW_IMAGE = "http://images.test/os-1.raw", "http://images.test/os-2.raw"
CHECKSUM = "a" * 64
CONFIG_DRIVE = {"user_data": "#cloud-config\n", "meta_data": {"hostname": "worker"}}
MACS = ["02:00:00:00:00:01", "02:00:00:00:00:02"]
DRIVER_INFO = {
    "redfish_address": "https://bmc.test",
    "redfish_system_id": "/redfish/v1/Systems/1",
    "redfish_username": "admin",
    "redfish_password": PASSWORD,
}
SERVER = {
    "bmc": {
        "address": "redfish://bmc.test/redfish/v1/Systems/1",
        "username": "admin",
        "password": PASSWORD,
    },
    "nics": [{"mac": mac} for mac in MACS],
    "cpu_arch": "aarch64",
    "cpus": 48,
}
PAGE = 2
# Only a failing test waits this long.
PATIENCE_SECONDS = 120


def forget_other_clouds() -> None:
    """These tests create and delete nodes, so no setting of the user's may redirect them."""
    for name in list(os.environ):
        if name.startswith(("OS_", "ANSIBLE_")) or name.lower().endswith("_proxy"):
            del os.environ[name]


def bios_step(name: str, value: str) -> dict[str, Any]:
    settings = [{"name": name, "value": value}]
    return {"interface": "bios", "step": "apply_configuration", "args": {"settings": settings}}


class Simulator(contextlib.ExitStack):
    """`pyrite sim` with these flags and this configuration, and its admin API."""

    def __init__(self, *flags: str, **config: object) -> None:
        super().__init__()
        self.flags, self.config = flags, config

    def __enter__(self) -> Self:
        self.state = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pyrite-client-")))
        file = self.state / "simulator.json"
        file.write_text(json.dumps(self.config))
        self.url, _ = self.enter_context(serving(program(), "--config", str(file), *self.flags))
        return self

    def admin(self, method: str, path: str, body: object = None, /, **query: object) -> Any:  # noqa: ANN401
        url = f"{self.url}/admin/{path}?{urllib.parse.urlencode(query)}"
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(urllib.request.Request(url, data, method=method)) as reply:
            return json.loads(reply.read() or "null")

    def wait(self, **conditions: object) -> None:
        self.admin("GET", "wait", timeout=f"{PATIENCE_SECONDS}s", **conditions)

    def rule(self, when: Mapping[str, str], then: Mapping[str, object], **more: int) -> str:
        return str(self.admin("POST", "rules", {"when": when, "then": then, **more})["id"])

    def journal(self, **query: object) -> list[dict[str, Any]]:
        return list(self.admin("GET", "journal", **query)["entries"])

    def requests(self, **query: object) -> list[dict[str, Any]]:
        return [entry for entry in self.journal(**query) if entry["kind"] == "request"]

    def verbs(self, node: str) -> list[str]:
        accepted = (request for request in self.requests(node=node) if request["applied"])
        return [request["target"] for request in accepted if request["path"].endswith("/provision")]

    def server(self, node: str) -> dict[str, Any]:
        [server] = self.admin("GET", "servers", node=node)["servers"]
        return dict(server)

    @contextlib.contextmanager
    def holding(self, node: str, step: str, until: str) -> Iterator[None]:
        """Keeps the node in a step until a client has sent it a request with the method `until`."""
        rule = self.rule({"node": node, "step": step}, {"pause": True})

        def release() -> None:
            try:
                self.wait(rule=rule)
                fired = [entry for entry in self.journal(node=node) if entry["kind"] == "rule"]
                self.wait(node=node, method=until, after=fired[-1]["seq"])
            finally:
                self.admin("DELETE", f"rules/{rule}")

        with ThreadPoolExecutor() as pool:
            released = pool.submit(release)
            yield
            released.result()


class ClientTest(unittest.TestCase):
    """Clients find the simulator as the cloud `CLOUD`, and log in as PYRITE_TEST_LOGIN says."""

    maxDiff = None

    def start(self, **config: object) -> None:
        forget_other_clouds()
        keystone = {"keystone": True, "none": False}[os.environ["PYRITE_TEST_LOGIN"]]
        flags = ["--keystone"] if keystone else []
        config = {"timing": "instant", "max_limit": PAGE, **config}
        self.sim = self.enterContext(Simulator(*flags, **config))
        login = {
            "auth_url": f"{self.sim.url}/identity",
            "username": "ada",
            "password": PASSWORD,
            "user_domain_name": "Default",
            "project_name": "lab",
            "project_domain_name": "Default",
        }
        direct = {"auth_type": "none", "baremetal_endpoint_override": self.sim.url}
        cloud = {"auth_type": "password", "auth": login} if keystone else direct
        file = self.sim.state / "clouds.yaml"
        file.write_text(json.dumps({"clouds": {CLOUD: cloud}}))
        os.environ.update(OS_CLIENT_CONFIG_FILE=str(file), OS_CLOUD=CLOUD)

    def tearDown(self) -> None:
        self.assertNotIn(PASSWORD, json.dumps(self.sim.journal()))

    def assert_server(self, node: str, **expected: object) -> None:
        """Counters are named as if they were the server's own fields."""
        server = self.sim.server(node)
        seen = {**server, **server["counters"]}
        self.assertEqual({key: seen[key] for key in expected}, expected)

    def assert_paged(self, path: str, pages: int) -> None:
        """The client has followed the `next` links of a list."""
        lists = [request for request in self.sim.requests() if request["path"].startswith(path)]
        followed = [request for request in lists if "marker=" in (request.get("query") or "")]
        self.assertGreaterEqual(len(followed), pages - 1, lists)
