"""python-ironicclient's `baremetal` command."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from clients.lab import (
    CHECKSUM,
    CONFIG_DRIVE,
    DRIVER_INFO,
    IMAGE,
    MACS,
    NEW_IMAGE,
    PATIENCE_SECONDS,
    SERVER,
    ClientTest,
    bios_step,
)

WAIT = f"--wait {PATIENCE_SECONDS}"


def attempt(words: str, *more: str) -> subprocess.CompletedProcess[str]:
    command = [str(Path(sys.executable).with_name("baremetal")), *words.split(), *more]
    return subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENCE_SECONDS)


def image(url: str) -> str:
    return f"--instance-info image_source={url} --instance-info image_checksum={CHECKSUM}"


class Cli(ClientTest):
    def baremetal(self, words: str, *more: str) -> str:
        done = attempt(words, *more)
        self.assertEqual(done.returncode, 0, f"baremetal {words}: {done.stderr}")
        return done.stdout

    def read(self, words: str) -> Any:  # noqa: ANN401
        return json.loads(self.baremetal(words, "--format", "json"))

    def assert_fails(self, words: str, message: str) -> None:
        done = attempt(words)
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertRegex(done.stderr, message)

    def test_a_node_goes_through_its_whole_life(self) -> None:
        self.start(servers=[SERVER])
        self.enroll_and_prepare()
        self.deploy_and_look_after()

        self.baremetal(f"node undeploy worker {WAIT}")
        self.assert_server("worker", image=None, wipes=2, deploys=2)
        self.baremetal("node delete worker")
        self.assert_fails("node show worker", r"worker.*\(HTTP 404\)")
        life = ["manage", "inspect", "clean", "provide", "active", "rebuild", "service", "deleted"]
        self.assertEqual(self.sim.verbs("worker"), life)

    def enroll_and_prepare(self) -> None:
        info = " ".join(f"--driver-info {key}={value}" for key, value in DRIVER_INFO.items())
        node = self.read(f"node create --name worker --driver redfish --resource-class big {info}")
        self.assertEqual(node["driver_info"]["redfish_password"], "******")
        self.baremetal(f"port create {MACS[0]} --node {node['uuid']}")
        self.baremetal(f"node manage worker {WAIT}")
        self.baremetal(f"node inspect worker {WAIT}")
        ports = self.read("port list --node worker")
        self.assertCountEqual([port["address"] for port in ports], MACS)

        steps = json.dumps([bios_step("ProcTurboMode", "Disabled")])
        self.baremetal(f"node clean worker {WAIT} --clean-steps", steps)
        self.assertEqual(self.sim.server("worker")["bios"]["ProcTurboMode"], "Disabled")
        self.baremetal(f"node provide worker {WAIT}")
        self.assert_server("worker", wipes=1)
        allocation = self.read(f"allocation create --resource-class big {WAIT}")
        self.assertEqual((allocation["state"], allocation["node_uuid"]), ("active", node["uuid"]))

    def deploy_and_look_after(self) -> None:
        self.baremetal(f"node set worker {image(IMAGE)}")
        with self.sim.holding("worker", "write_image", until="GET"):
            self.baremetal(f"node deploy worker {WAIT} --config-drive", json.dumps(CONFIG_DRIVE))
        self.assert_server("worker", image=IMAGE, config_drive=CONFIG_DRIVE, booted_from="disk")
        self.assert_fails("--max-retries 0 node delete worker", r"\(HTTP 409\)")

        self.baremetal(f"node set worker {image(NEW_IMAGE)}")
        self.baremetal(f"node rebuild worker {WAIT}")
        steps = json.dumps([bios_step("ProcTurboMode", "Enabled")])
        self.baremetal(f"node service worker {WAIT} --service-steps", steps)
        self.assertEqual(self.sim.server("worker")["bios"]["ProcTurboMode"], "Enabled")
        self.assert_server("worker", image=NEW_IMAGE, power="on", wipes=1)

        self.baremetal("node power off worker")
        self.assert_server("worker", power="off")
        self.baremetal("node maintenance set worker --reason fans")
        node = self.read("node show worker")
        self.assertEqual((node["maintenance_reason"], node["power_state"]), ("fans", "power off"))
        self.baremetal("node maintenance unset worker")

    def test_a_node_is_rescued(self) -> None:
        self.start(profile="fake")
        # At the oldest versions a new node is available at once.
        self.baremetal("--os-baremetal-api-version 1.9 node create --driver fake-hardware --name a")
        for verb in ("deploy", "rescue --rescue-password sesame", "unrescue"):
            self.baremetal(f"node {verb} a {WAIT}")
        self.assertEqual(self.sim.verbs("a"), ["active", "rescue", "unrescue"])

    def test_an_older_ironic_is_listed_page_by_page(self) -> None:
        self.start(nodes=5, max_version="1.58")
        nodes = self.read("node list --limit 0")
        self.assertEqual([node["name"] for node in nodes], [f"node-{n}" for n in range(5)])
        self.assert_paged("/v1/nodes", pages=3)
        self.assertEqual(self.sim.requests()[-1]["version"], "1.58")

    def test_a_failed_step_ends_the_wait(self) -> None:
        self.start(nodes=1)
        self.sim.rule({"step": "write_image"}, {"fail": "disk full"})
        self.baremetal(f"node set node-0 {image(IMAGE)}")
        self.assert_fails(f"node deploy node-0 {WAIT}", "deploy failed.*disk full")
        self.assert_server("node-0", image=None)
