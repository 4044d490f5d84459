"""Tests the Python and Go clients, and runs `examples/` with `pyrite` on the PATH."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rig import clients, simulator
from rig.cache import programs
from rig.processes import ROOT, RigError, Variables, run

GO_MODULES = ("go", "examples/go")
# The module needs nothing but the standard library, so Go may download nothing.
OFFLINE_GO = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOWORK": "off", "GOFLAGS": ""}


@contextlib.contextmanager
def as_a_user(variables: Variables) -> Iterator[Variables]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyrite").symlink_to(simulator.program())
        path = [folder, programs("curl"), programs("go"), os.environ["PATH"]]
        yield {
            **variables,
            **OFFLINE_GO,
            "KUBEBUILDER_ASSETS": str(programs("kube")),
            "PATH": os.pathsep.join(map(str, path)),
            "PYRITE_BINARY": "",
        }


def scripts(variables: Variables) -> None:
    """All but the tests that start an API server. The Rust example is a test of the workspace."""
    run([sys.executable, "-B", "-m", "rig.client_types", "--check"], clients.environment({}))
    with as_a_user(variables) as variables:
        python(variables, "-k", "not cluster")
        go(variables, "-skip=Cluster")
        run(["examples/shell/deployment.sh"], variables)


def with_clusters(variables: Variables) -> None:
    with as_a_user(variables) as variables:
        python(variables)
        go(variables)


def python(variables: Variables, *flags: str) -> None:
    """From the source tree, so the plugin is named here. `installation` tries the wheel."""
    source = {
        "PYTHONPATH": str(ROOT / "python"),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_PLUGINS": "pyrite_ironic.plugin",
    }
    pytest = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "python/tests", "examples/python"]
    run([*clients.python(), *pytest, *flags], {**variables, **source})


def go(variables: Variables, *flags: str) -> None:
    gofmt = [str(programs("go") / "gofmt"), "-l", *GO_MODULES]
    if untidy := subprocess.check_output(gofmt, cwd=ROOT, text=True).split():
        raise RigError(f"gofmt would change {', '.join(untidy)}")
    for module in GO_MODULES:
        run(["go", "-C", module, "vet", "."], variables)
        # Go would otherwise keep a result, although the binary has changed.
        run(["go", "-C", module, "test", "-count=1", "-vet=off", *flags, "."], variables)
