"""Someone who has only the wheel and the Go module, far from the checkout."""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from rig.cache import HERE, programs
from rig.examples import OFFLINE_GO
from rig.manual.player import play
from rig.manual.reading import FENCED, read
from rig.manual.terminal import Terminal
from rig.processes import ROOT, RigError, Variables

GUIDE = "docs/guides/test-an-ironic-client.md"
# Each with the most lines that it may have.
EXAMPLES = {"examples/python/test_deployment.py": 15, "examples/go/deployment_test.go": 25}


def check(wheels: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="pyrite-newcomer-") as name:
        home = Path(name)
        for folder in ("go", "examples/go", "examples/python"):
            shutil.copytree(ROOT / folder, home / folder)
        shutil.copytree(wheels, home / "dist")
        variables = {
            **OFFLINE_GO,
            "CLONE": name,
            "PATH": os.pathsep.join([str(programs("go")), os.environ["PATH"]]),
            "PIP_CONSTRAINT": str(HERE / "requirements/clients.txt"),
            "PYRITE_BINARY": "",
            "PYTHONPATH": "",
        }
        examples(home, variables)
        guide(home / "guide", variables)


def examples(home: Path, variables: Variables) -> None:
    for file, most in EXAMPLES.items():
        if len((home / file).read_text().splitlines()) > most:
            raise RigError(f"{file} has more than {most} lines")
    with Terminal(home, home, variables) as terminal:
        for command in (
            f"{shlex.quote(sys.executable)} -m venv venv",
            "venv/bin/pip install --no-index dist/*.whl",
            "venv/bin/python -c 'import pyrite_ironic'",
            "venv/bin/pip install pytest",
            # The plugin must find the wheel's binary although it is not on the PATH.
            "venv/bin/pytest examples/python",
            'PATH="$PWD/venv/bin:$PATH" go -C examples/go test -count=1',
        ):
            terminal.enter(command)
            print(f"passed   {command}", file=sys.stderr)


def guide(folder: Path, variables: Variables) -> None:
    """Each block of code begins with a comment that names its file."""
    folder.mkdir()
    text = (ROOT / GUIDE).read_text()
    for block in FENCED.finditer(text):
        if block[3] in ("python", "go"):
            with (folder / block[4].split()[1].rstrip(",")).open("a") as file:
                file.write(block[4])
    play(read(GUIDE, text), folder, variables)
