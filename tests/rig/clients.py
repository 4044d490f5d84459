"""Runs `tests/clients/`, in the environment that holds Ironic's real clients."""

import contextlib
import sys
import tempfile

from rig import simulator
from rig.cache import installed, programs
from rig.processes import ROOT, RigError, Variables, run, spawned

SUITES = ("sdk", "cli", "playbook")
LOGINS = ("none", "keystone")


def python() -> list[str]:
    return [str(programs("clients") / "python"), "-B", "-W", "ignore"]


def environment(variables: Variables) -> Variables:
    return {
        **variables,
        "PYTHONPATH": str(ROOT / "tests"),
        "PYRITE_TEST_SIMULATOR": str(simulator.program()),
    }


def tempest(variables: Variables) -> None:
    run([*python(), "-m", "clients.tempest_api"], environment(variables))


def lives(variables: Variables) -> None:
    """Runs all suites at once, because their clients sleep between polls."""
    variables = {**environment(variables), "PYRITE_TEST_COLLECTIONS": str(installed("collection"))}
    with contextlib.ExitStack() as stack:
        running = {}
        for suite in SUITES:
            for login in LOGINS:
                command = [*python(), "-m", "unittest", f"clients.{suite}"]
                log = stack.enter_context(tempfile.TemporaryFile("w+"))
                process = spawned(command, {**variables, "PYRITE_TEST_LOGIN": login}, log, log)
                running[f"{suite}, login {login}"] = stack.enter_context(process), log
        failed = [name for name, (process, _) in running.items() if process.wait()]
        for name, (_, log) in running.items():
            log.seek(0)
            print(f"--- {name}", log.read(), sep="\n", file=sys.stderr)
    if failed:
        raise RigError("; ".join(failed))
