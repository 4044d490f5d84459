"""Runs `examples/` as their users would: with `pyrite` on the PATH."""

import os
import tempfile
from pathlib import Path

from rig import clients, simulator
from rig.cache import programs
from rig.processes import Variables, run


def scripts(variables: Variables) -> None:
    """The Rust example is a test of the workspace."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyrite").symlink_to(simulator.program())
        path = os.pathsep.join([folder, str(programs("curl")), os.environ["PATH"]])
        variables = {**variables, "PATH": path}
        pytest = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "examples/python"]
        run([*clients.python(), *pytest], variables)
        run(["examples/shell/deployment.sh"], variables)
