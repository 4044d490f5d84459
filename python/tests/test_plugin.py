"""What a user's own run of pytest prints."""

import os
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest

@pytest.mark.pyrite(nodes=1)
@pytest.mark.parametrize("number", range(4))
def test_alone(pyrite_sandbox, number):
    pyrite_sandbox.ironic("DELETE", "/v1/nodes/node-0")

@pytest.mark.pyrite(nodes=1)
def test_wrong(pyrite_sandbox):
    pyrite_sandbox.ironic("PUT", "/v1/nodes/node-0/states/provision", {"target": "manage"})
    pyrite_sandbox.ironic("GET", "/v1/nodes")
    pyrite_sandbox.wait(node="node-0", state="active", timeout="1ms")
"""


def run_pytest(folder: Path, *flags: str, **variables: str) -> str:
    (folder / "test_mine.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "--strict-markers", *flags]
    ended = subprocess.run(
        command, cwd=folder, env={**os.environ, **variables}, capture_output=True, text=True
    )
    assert ended.returncode == 1, ended.stdout + ended.stderr
    return ended.stdout


def test_under_xdist_only_a_failed_test_prints_its_journal(tmp_path: Path) -> None:
    output = run_pytest(tmp_path, "-n", "2", "-rA")
    assert "1 failed, 4 passed" in output
    assert output.count("The end of the journal") == 1
    assert 'node-0 transition from="available" to="manageable"' in output
    assert 'method="GET"' not in output
    assert "transport.py" not in output


def test_a_missing_binary_gets_one_line_and_no_traceback(tmp_path: Path) -> None:
    output = run_pytest(tmp_path, "-k", "wrong", PYRITE_BINARY=str(tmp_path / "absent"))
    lines = output.splitlines()
    [heading] = [number for number, line in enumerate(lines) if "ERROR at setup" in line]
    assert lines[heading + 1].startswith("there is no program")
    assert "set PYRITE_BINARY" in lines[heading + 1]
    assert "short test summary" in lines[heading + 2]
