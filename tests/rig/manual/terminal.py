"""A reader's terminals: one to type in, and one for each server."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from rig import simulator
from rig.processes import RigError, Variables, spawned

# The commands that do not end, each with what it prints once it is ready.
SERVERS = {
    r"pyrite sim\b(?!.*--(help|list-|print-))": simulator.READY,
    r"pyrite operator\b(?!.*--(help|once))": "watching hosts",
    r"pyrite proxy http": simulator.READY,
    r"pyrite up .*--hosts": "kubeconfig ",
}
# No setting of the developer's may point a command at a real simulator, Ironic or cluster.
FOREIGN = (
    r"^(OS_|IRONIC_|KUBERNETES_|CARGO_TARGET_DIR$|PYRITE_(URL|SANDBOX|ADMIN|BINARY|CA|CERT|KEY))"
)
SECONDS = 1800
START_SECONDS = 120


class Failed(RigError):
    def __init__(self, status: int, log: Path) -> None:
        super().__init__(f"ended with status {status}:\n{end_of(log)}")
        self.output = log.read_text()


class Terminal(contextlib.ExitStack):
    """Variables, functions and the working folder last from one command to the next."""

    def __init__(self, scratch: Path, folder: Path, variables: Variables) -> None:
        super().__init__()
        self.scratch, self.variables = scratch, variables
        self.memory = scratch / "memory.sh"
        self.memory.write_text(f"cd {shlex.quote(str(folder))}\n")
        self.servers = {server: self.enter_context(contextlib.ExitStack()) for server in SERVERS}
        self.count = 0

    def enter(self, command: str) -> str:
        """Returns the command's output, or that of a server until it is ready."""
        for server, ready in SERVERS.items():
            if re.search(server, command, re.DOTALL):
                # A reader would stop the last one of its kind first.
                self.servers[server].close()
                return self.servers[server].enter_context(self.serving(command, ready))
        memory = shlex.quote(str(self.memory))
        remember = f"{{ export -p; declare -f; printf 'cd %q' \"$PWD\"; }} > {memory}"
        # `set -e` would pass over a failure in the middle of `a && b`.
        with self.shell(f"{command}\n(exit $?)\n{remember}") as (process, log):
            wait(process, log, SECONDS)
        return log.read_text()

    @contextlib.contextmanager
    def shell(self, script: str) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
        self.count += 1
        log = self.scratch / f"command-{self.count}.log"
        foreign = [name for name in os.environ if re.match(FOREIGN, name)]
        memory = shlex.quote(str(self.memory))
        prologue = f"set -aeuo pipefail; unset {shlex.join(foreign)}; source {memory}"
        command = ["bash", "-c", f"{prologue}\n{script}"]
        with log.open("w") as output, spawned(command, self.variables, output, output) as process:
            yield process, log

    @contextlib.contextmanager
    def serving(self, command: str, ready: str) -> Iterator[str]:
        # With a trap, the shell outlasts the signal and reports the server's own status.
        with self.shell(f"trap : TERM\n{command}") as (process, log):
            deadline = time.monotonic() + START_SECONDS
            while ready not in log.read_text():
                if time.monotonic() > deadline:
                    raise RigError(f"not ready after {START_SECONDS} s:\n{end_of(log)}")
                with contextlib.suppress(subprocess.TimeoutExpired):
                    raise Failed(process.wait(0.05), log)
            yield log.read_text()
            if process.poll() is not None:
                raise RigError(f"`{command}` ended by itself:\n{end_of(log)}")
            os.killpg(process.pid, signal.SIGTERM)
            wait(process, log, START_SECONDS)


def wait(process: subprocess.Popen[bytes], log: Path, seconds: int) -> None:
    try:
        if status := process.wait(seconds):
            raise Failed(status, log)
    except subprocess.TimeoutExpired:
        raise RigError(f"still running after {seconds} s:\n{end_of(log)}") from None


def end_of(log: Path) -> str:
    return "\n".join(log.read_text().splitlines()[-30:])
