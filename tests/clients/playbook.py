"""Ansible's openstack.cloud modules. The playbook makes most of the assertions."""

import json
import os
import subprocess
import sys
from pathlib import Path

from clients import lab


class Playbook(lab.ClientTest):
    def test_a_node_goes_through_its_whole_life(self) -> None:
        failure = {"when": {"step": "write_image"}, "then": {"fail": "disk full"}, "times": 1}
        self.start(timing="fast", nodes=4, servers=[lab.SERVER], rules=[failure])
        variables = {
            "ansible_python_interpreter": sys.executable,
            "simulator": self.sim.url,
            "driver_info": lab.DRIVER_INFO,
            "macs": lab.MACS,
            "image": {"image_source": lab.IMAGE, "image_checksum": lab.CHECKSUM},
            "config_drive": lab.CONFIG_DRIVE,
        }
        (self.sim.state / "ansible.cfg").write_text("[defaults]\n")
        environment = {
            **os.environ,
            "ANSIBLE_COLLECTIONS_PATH": os.environ["PYRITE_TEST_COLLECTIONS"],
            "ANSIBLE_CONFIG": str(self.sim.state / "ansible.cfg"),
            "ANSIBLE_HOME": str(self.sim.state),
            "ANSIBLE_PIPELINING": "true",
            "LC_ALL": "C.UTF-8",
        }
        program = Path(sys.executable).with_name("ansible-playbook")
        done = subprocess.run(
            [program, lab.HERE / "life.yaml", "--extra-vars", json.dumps(variables)],
            env=environment,
            capture_output=True,
            text=True,
            timeout=5 * lab.PATIENCE_SECONDS,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

        enrolment, inspection = ["manage", "provide"], ["manage", "inspect", "provide"]
        life = [*enrolment, *inspection, "active", "active", "deleted"]
        self.assertEqual(self.sim.verbs("worker"), life)
        self.assert_server("worker", image=None, wipes=3, deploys=2)
        self.assert_paged("/v1/nodes", pages=3)
        self.sim.wait(node="worker", gone="true")
