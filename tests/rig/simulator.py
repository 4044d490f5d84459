"""Finds and starts the simulator. The clients' and the page's environments import this too."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from rig.processes import TARGET, Services

# It chooses its own port, which nothing can then take first.
ON_A_FREE_PORT = ("sim", "--listen=127.0.0.1:0")
READY = "listening on "


def program() -> Path:
    """The binary that `tests/run` has built, unless PYRITE_TEST_SIMULATOR names another."""
    return Path(os.environ.get("PYRITE_TEST_SIMULATOR") or TARGET / "debug/pyrite").resolve()


def url_in(output: str) -> str:
    if not (found := re.search(rf"{READY}(\S+)\n", output)):
        raise ConnectionError("the simulator has not said where it listens")
    return found[1]


def start(services: Services, name: str, pyrite: Path, *flags: str) -> str:
    """Starts it as a service, with a log, and gives its URL."""
    services.start(name, [pyrite, *ON_A_FREE_PORT, *flags])
    return services.await_start(name, lambda: url_in(services.log(name).read_text()), 0.05)


@contextlib.contextmanager
def serving(pyrite: Path, *flags: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Gives its URL without polling. It stays in the caller's process group, to die with it."""
    command = [str(pyrite), *ON_A_FREE_PORT, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield url_in(process.stdout.readline()), process
        finally:
            process.kill()
