"""Starting pyrite, and being rid of it."""

import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import pyrite_ironic
from pyrite_ironic import Cluster, PyriteError

VICTIM = """
import pyrite_ironic
with pyrite_ironic.simulator() as world:
    print(world.url, flush=True)
    input()
"""


def test_a_binary_of_another_version_gets_one_line(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    other = tmp_path / "pyrite"
    other.write_text("#!/bin/sh\necho pyrite 0.0.1\n")
    other.chmod(0o700)
    monkeypatch.setenv("PYRITE_BINARY", str(other))
    one_line = r"^.*'pyrite 0\.0\.1': install the wheel .*$"
    with pytest.raises(PyriteError, match=one_line), pyrite_ironic.simulator():
        pass


def test_a_bad_flag_gives_pyrites_own_message() -> None:
    with pytest.raises(PyriteError, match="realistic"), pyrite_ironic.simulator("--timing=slow"):
        pass


def test_the_simulator_ends_with_its_block() -> None:
    with pyrite_ironic.simulator() as world:
        assert world.nodes() == []
    with pytest.raises(PyriteError, match="got no answer"):
        world.nodes()


def test_the_simulator_ends_with_a_test_that_is_killed(tmp_path: Path) -> None:
    pipe, variables = subprocess.PIPE, {**os.environ, "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", VICTIM]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=variables, text=True) as victim:
        assert victim.stdout
        port = urlsplit(victim.stdout.readline().strip()).port
        with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
            victim.kill()
            with contextlib.suppress(ConnectionResetError):
                assert connection.recv(1) == b""


@pytest.mark.pyrite_cluster(namespace="lab")
def test_a_cluster_has_an_available_host(pyrite_cluster: Cluster, tmp_path: Path) -> None:
    kubectl = Path(os.environ["KUBEBUILDER_ASSETS"], "kubectl")
    access = [f"--kubeconfig={pyrite_cluster.kubeconfig}", f"--cache-dir={tmp_path}"]
    read = ["get", "baremetalhosts", "-n", "lab", "-o", "jsonpath={..provisioning.state}"]
    assert subprocess.check_output([kubectl, *access, *read], text=True) == "available"
    assert pyrite_cluster.wait(host="lab/host-0")["name"] == "lab~host-0"
