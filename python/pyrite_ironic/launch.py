"""Starts `pyrite sim` or `pyrite up` for the length of a `with` block."""

from __future__ import annotations

import contextlib
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyrite_ironic.process import Process, running
from pyrite_ironic.world import World

__tracebackhide__ = True

READY = "listening on "


class Cluster(World):
    """A `pyrite up`: its simulator, and in `kubeconfig` the way to its API server."""

    def __init__(self, url: str, kubeconfig: Path, process: Process) -> None:
        super().__init__(url)
        self.kubeconfig, self._process = kubeconfig, process

    def log(self) -> str:
        """The end of the operator's log."""
        return self._process.log()


@contextlib.contextmanager
def simulator(*flags: str) -> Iterator[World]:
    """Runs `pyrite sim` on a free port, with `instant` timing unless a flag says otherwise."""
    chosen = any(flag.startswith(("--timing", "--config")) for flag in flags)
    with running("sim", flags if chosen else ["--timing=instant", *flags]) as process:
        yield World(process.announced(READY))


@contextlib.contextmanager
def up(
    *flags: str,
    hosts: int = 0,
    namespace: str = "default",
    crds: Sequence[str | os.PathLike[str]] = (),
    kubeconfig: str | os.PathLike[str] | None = None,
    operator: Sequence[str] = (),
) -> Iterator[Cluster]:
    """Runs `pyrite up`, and returns once its hosts are available.

    `kubeconfig` names a cluster to use, and `operator` a command to run in place of pyrite's.
    """
    # A lone string is a sequence too, of its letters.
    paths = [crds] if isinstance(crds, (str, os.PathLike)) else crds
    words = [f"--hosts={hosts}", f"--namespace={namespace}", *flags]
    words += [f"--crds={os.fspath(path)}" for path in paths]
    if kubeconfig:
        words.append(f"--kubeconfig={os.fspath(kubeconfig)}")
    if operator:
        words.append(
            f"--operator={operator if isinstance(operator, str) else shlex.join(operator)}"
        )
    with running("up", words) as process:
        url = process.announced(READY)
        yield Cluster(url, Path(process.announced("kubeconfig ")), process)
