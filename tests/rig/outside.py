"""Plays and searches programs that are not ours: a kopf controller, and the Go operator."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from rig import simulator
from rig.cache import programs
from rig.processes import ROOT, RigError, Variables, release_build, run, spawned

EXAMPLE = ROOT / "examples/controller"
FINDINGS = sorted((ROOT / "examples/findings").glob("*.yaml"))
# The race is among the first few runs.
RUNS = "8"


def status_of(command: list[str | Path], variables: Variables) -> int:
    with spawned(command, variables, stdout=subprocess.DEVNULL) as process:
        return process.wait()


def controller(variables: Variables) -> None:
    variables = {**variables, "KUBEBUILDER_ASSETS": str(programs("kube")), "MENDED": ""}
    kopf = [str(programs("kopf") / "kopf"), "run", "--standalone", "-A", str(EXAMPLE / "claims.py")]
    flags: list[str | Path] = ["--crds", EXAMPLE / "crd.yaml", "--jobs", "1"]
    flags += ["--controller", shlex.join(["env", "PYTHONDONTWRITEBYTECODE=1", *kopf])]
    pyrite, story = simulator.program(), EXAMPLE / "two-claims.yaml"
    with tempfile.TemporaryDirectory() as folder:
        search: list[str | Path] = [
            pyrite,
            "explore",
            story,
            "--runs",
            RUNS,
            "--out",
            folder,
            *flags,
        ]
        status, found = status_of(search, variables), list(Path(folder).iterdir())
        if status != 1 or [path.name for path in found] != ["breaks-p8-hurry.yaml"]:
            raise RigError(f"the search of the example gave {status} and found {found}")
        run([pyrite, "run", story, *found, *flags], {**variables, "MENDED": "1"})


def go_operator(variables: Variables) -> None:
    program = Path(os.environ.get("BAREMETAL_OPERATOR", ""))
    if not program.is_file():
        raise RigError("BAREMETAL_OPERATOR must name a build of baremetal-operator")
    variables = {**variables, "KUBEBUILDER_ASSETS": str(programs("kube"))}
    # By default it listens on every address.
    quiet = ["-webhook-port", "0", "-metrics-addr", "0", "-health-addr", "0"]
    flags = ["--operator", shlex.join([str(program.resolve()), *quiet]), "--no-skips"]
    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{path.stem}\n" for path in FINDINGS)
        names.flush()
        sound = ["lifecycle", "forced-detach", "ironic-loses-database", "operator-crash"]
        command: list[str | Path] = [
            release_build(),
            "run",
            *sound,
            *FINDINGS,
            "--expect-failures",
            names.name,
        ]
        run([*command, *flags], variables)
