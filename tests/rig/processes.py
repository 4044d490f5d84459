"""Child processes that never outlive the run, however it ends."""

import contextlib
import os
import random
import shlex
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TypeVar

Command = Sequence[str | Path]
Variables = Mapping[str, str]
Found = TypeVar("Found")

ROOT = Path(__file__).parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
START_SECONDS = 180
LOG_LINES = 30
INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class RigError(Exception):
    """A failure that needs no traceback."""


def run_main(main: Callable[[], None]) -> None:
    """Calls `main` so that a signal unwinds it, and turns its failure into an exit status."""

    def unwind(number: int, _frame: object) -> None:
        # A second signal must not cut the clean-up short.
        for interrupt in INTERRUPTS:
            signal.signal(interrupt, signal.SIG_IGN)
        sys.exit(128 + number)

    for interrupt in INTERRUPTS:
        signal.signal(interrupt, unwind)
    try:
        main()
    except RigError as error:
        sys.exit(f"FAILED: {error}")


@contextlib.contextmanager
def spawned(
    command: Command,
    variables: Variables | None = None,
    stdout: IO[str] | int | None = None,
    stderr: IO[str] | int | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a process group, and kills all of it on leaving. No state here is worth saving."""
    try:
        process = subprocess.Popen(
            command,
            cwd=ROOT,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    except OSError as error:
        raise RigError(f"cannot start {command[0]}: {error.strerror}") from error
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run(
    command: Command, variables: Variables | None = None, stdout: IO[str] | None = None
) -> None:
    with spawned(command, variables, stdout) as process:
        if status := process.wait():
            raise RigError(f"`{shlex.join(map(str, command))}` ended with status {status}")


def release_build(*targets: str, profile: str = "release") -> Path:
    run(["cargo", "build", "--locked", "--profile", profile, *targets])
    return TARGET / profile / "pyrite"


def borrow_dependencies(folder: Path) -> None:
    """Starts a profile's new folder from the checkout's. Cargo redoes whatever does not fit."""
    real = TARGET / folder.name
    if folder.exists() or not real.is_dir():
        return
    ours = ("*pyrite*", "system-*", "example-*", "simulator-*", "provisioner-*")
    # An interrupted copy must not pass for a whole one.
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    for name in (".fingerprint", "build", "deps"):
        shutil.copytree(real / name, partial / name, ignore=shutil.ignore_patterns(*ours))
    partial.rename(folder)


# Below the ports that the kernel hands to connections, one of which could take ours before we do.
# A run that goes on beside another takes the odd ones.
BESIDE = "PYRITE_TEST_BESIDE"
UNUSED_PORTS = random.sample(range(20_000 + (BESIDE in os.environ), 32_000, 2), 2_000)


def free_ports(count: int) -> list[int]:
    """No port is given twice, since a component may be slow to bind the one that it got."""
    ports: list[int] = []
    while len(ports) < count:
        if not UNUSED_PORTS:
            raise RigError("no free port is left on loopback")
        port = UNUSED_PORTS.pop()
        with contextlib.suppress(OSError), socket.socket() as probe:
            # A child that another thread forks holds the probe for a moment. With this option,
            # a socket that is only bound does not keep the component from the port.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", port))
            ports.append(port)
    return ports


class Services(contextlib.ExitStack):
    """Background processes, each with a log in `state`."""

    def __init__(self, state: Path) -> None:
        super().__init__()
        self.state = state
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self.commands: dict[str, tuple[Command, Variables | None]] = {}

    def log(self, name: str) -> Path:
        return self.state / f"{name}.log"

    def start(self, name: str, command: Command, variables: Variables | None = None) -> None:
        self.commands[name] = command, variables
        with self.log(name).open("a") as log:
            self.running[name] = self.enter_context(spawned(command, variables, log, log))

    @contextlib.contextmanager
    def stopped(self, name: str) -> Iterator[None]:
        """Kills a service, and starts it again on leaving."""
        process = self.running.pop(name)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        yield
        self.start(name, *self.commands[name])

    def prepare(self, name: str, command: Command, variables: Variables | None = None) -> None:
        """Runs a step to its end. Its log is shown only if it fails."""
        with self.log(name).open("w") as log, spawned(command, variables, log, log) as process:
            if status := process.wait():
                raise RigError(f"{name} ended with status {status}:\n{self.log(name).read_text()}")

    def check_alive(self) -> None:
        for name, process in self.running.items():
            if process.poll() is not None:
                raise RigError(f"{name} ended early, with status {process.returncode}")

    def await_start(self, what: str, probe: Callable[[], Found], pause: float) -> Found:
        """Calls `probe` until it raises no OSError, while every service stays alive."""
        deadline = time.monotonic() + START_SECONDS
        while True:
            self.check_alive()
            try:
                return probe()
            except OSError as error:
                if time.monotonic() > deadline:
                    raise RigError(f"{what} is not up after {START_SECONDS} s: {error}") from error
            time.sleep(pause)

    def await_url(self, url: str, headers: Variables | None = None, ca: Path | None = None) -> None:
        """Returns once `url` answers with success."""
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ca)),
        )
        request = urllib.request.Request(url, headers=dict(headers or {}))
        self.await_start(url, lambda: opener.open(request, timeout=10).close(), 0.2)

    def show_logs(self) -> None:
        for name in self.running:
            lines = self.log(name).read_text(errors="replace").splitlines()[-LOG_LINES:]
            print(f"--- end of {self.log(name)}", *lines, sep="\n", file=sys.stderr)


@contextlib.contextmanager
def fresh_services() -> Iterator[Services]:
    """Their state is kept only after a failure."""
    state = Path(tempfile.mkdtemp(prefix="pyrite-rig-"))
    failed = False
    try:
        with Services(state) as services:
            try:
                yield services
                services.check_alive()
            except RigError:
                failed = True
                services.show_logs()
                raise
    finally:
        if not failed:
            shutil.rmtree(state, ignore_errors=True)
