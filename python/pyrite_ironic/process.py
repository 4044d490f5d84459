"""A pyrite process that does not outlive the test."""

from __future__ import annotations

import contextlib
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyrite_ironic import binary
from pyrite_ironic.errors import PyriteError

__tracebackhide__ = True

START_SECONDS = 300
# `pyrite up` takes its hosts out of a cluster that is not its own.
STOP_SECONDS = 90
LOG_LINES = 20
# Its input ends when this process does, even by SIGKILL.
WATCHDOG = ["/bin/sh", "-c", 'read -r _; kill "$0"']


class Process:
    def __init__(self, child: subprocess.Popen[str], name: str, log: Path) -> None:
        self._child, self._name, self._log = child, name, log

    def log(self) -> str:
        """The end of what it has written to stderr."""
        return "\n".join(self._log.read_text(errors="replace").splitlines()[-LOG_LINES:])

    def announced(self, prefix: str) -> str:
        """Waits for the line that begins so, and gives the rest of it."""
        timer = threading.Timer(START_SECONDS, self._child.kill)
        timer.start()
        try:
            for line in self._child.stdout or []:
                if line.startswith(prefix):
                    return line.removeprefix(prefix).rstrip("\n")
        finally:
            timer.cancel()
        status = self._child.wait()
        why = self.log() or f"it ended with status {status}, or took over {START_SECONDS} s"
        raise PyriteError(f"{self._name} did not start: {why}")

    def stop(self) -> None:
        self._child.terminate()
        try:
            self._child.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()

    def check(self) -> None:
        if status := self._child.wait():
            raise PyriteError(f"{self._name} ended with status {status}: {self.log()}")


@contextlib.contextmanager
def running(command: str, flags: Sequence[str]) -> Iterator[Process]:
    """On leaving, raises if it had failed by itself or could not clean up."""
    # A test's own --listen wins, and pyrite refuses to be given two.
    listen = [] if any(it.startswith("--listen") for it in flags) else ["--listen=127.0.0.1:0"]
    words = [binary.find(), command, *listen, *flags]
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(tempfile.NamedTemporaryFile(prefix="pyrite-", suffix=".log"))
        child = stack.enter_context(
            subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True
            )
        )
        process = Process(child, f"pyrite {command}", Path(log.name))
        stack.callback(process.stop)
        watchdog = subprocess.Popen([*WATCHDOG, str(child.pid)], stdin=subprocess.PIPE)
        stack.enter_context(watchdog)
        stack.callback(watchdog.kill)
        yield process
        process.stop()
        process.check()
