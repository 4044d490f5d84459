"""Runs ironic-tempest-plugin's API tests, unmodified, against `pyrite sim --profile fake`.

Usage: python -m clients.tempest_api [REGEX]

Every test in tempest-passing.txt, or each that REGEX matches, must pass; a skip is a failure.
The list is what real Ironic 39 passes without Keystone's roles. It leaves out
`test_attach_node_vmedia` and `test_ipa_heartbeat`, which hand the server a URL off loopback.
"""

import json
import os
import re
import sys
import unittest
from pathlib import Path
from string import Template

from clients.lab import HERE, Simulator, forget_other_clouds

PACKAGE = "ironic_tempest_plugin.tests.api.admin"
ACCOUNTS_OF_A_KIND = 4


def configure(state: Path, url: str) -> None:
    accounts = [
        {
            "username": f"{role}-{scope}-{number}",
            "password": "any",
            "user_domain_name": "Default",
            "roles": [role],
            scope: value,
        }
        for role in ("admin", "member", "reader")
        for scope, value in (("project_name", "tempest"), ("system", "all"))
        for number in range(ACCOUNTS_OF_A_KIND)
    ]
    (state / "accounts.yaml").write_text(json.dumps(accounts))
    template = Template((HERE / "tempest.conf").read_text())
    (state / "tempest.conf").write_text(template.substitute(state=state, url=url))
    forget_other_clouds()
    os.environ.update(TEMPEST_CONFIG_DIR=str(state), TEMPEST_CONFIG="tempest.conf")


def main() -> int:
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    listed = (HERE / "tempest-passing.txt").read_text().split()
    names = [f"{PACKAGE}.{name}" for name in listed if re.search(pattern, name)]
    with Simulator(profile="fake", timing="instant", keystone=True) as simulator:
        # Tempest reads its configuration as its tests are imported.
        configure(simulator.state, simulator.url)
        suite = unittest.TestLoader().loadTestsFromNames(names)
        result = unittest.TextTestRunner(warnings="ignore").run(suite)
    for test, reason in result.skipped:
        print(f"SKIPPED {test.id()}: {reason}", file=sys.stderr)
    ran_all = result.testsRun == len(names) > 0 and not result.skipped
    return 0 if ran_all and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
