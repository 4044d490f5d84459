"""The command line of `tests/run`."""

import argparse
import contextlib
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rig.parts import (
    CARGO_TEST,
    PARTS,
    SET_APART,
    SKIP_SET_APART,
    WAITING_PARTS,
    Part,
    system_tests,
)
from rig.processes import BESIDE, ROOT, RigError, fresh_services, run, run_main, spawned


def chosen_parts() -> dict[str, Part]:
    rows = [
        f"  {name:17} {part.summary}{'' if part.played == 'always' else f' ({part.played})'}"
        for name, part in PARTS.items()
    ]
    parser = argparse.ArgumentParser(
        prog="tests/run",
        description="Runs the tests against real components, installing them on first use.",
        epilog="\n".join(["parts:", *rows]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("parts", nargs="*", default=[], metavar="PART", help="run only these parts")
    choice.add_argument("--full", action="store_true", help="add the parts too slow for CI")
    choice.add_argument("--only", metavar="TEXT", help="run the system tests with TEXT in the name")
    arguments = parser.parse_args()

    if arguments.only:
        return {arguments.only: matching(arguments.only)}
    for name in arguments.parts:
        if name not in PARTS:
            parser.error(f"no part is called {name}; choose from {', '.join(PARTS)}")
    played = ("always", "with --full") if arguments.full else ("always",)
    usual = [name for name, part in PARTS.items() if part.played in played]
    return {name: PARTS[name] for name in arguments.parts or usual}


def matching(text: str) -> Part:
    for prefix, part in SET_APART.items():
        if text.startswith(prefix):
            return replace(PARTS[part], run=lambda found: run(system_tests(text), found))
    skip = SKIP_SET_APART
    return replace(PARTS["workspace"], run=lambda found: run([*system_tests(text), *skip], found))


def run_part(part: Part) -> None:
    with fresh_services() as services:
        variables = {"no_proxy": "127.0.0.1"}
        for start in part.components:
            variables.update(start(services))
        part.run(variables)


@contextlib.contextmanager
def meanwhile(names: Sequence[str]) -> Iterator[None]:
    """Runs these parts in a second process, and shows its output at the end."""
    if not names:
        yield
        return
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        spawned([ROOT / "tests/run", *names], {BESIDE: "1"}, output, output) as process,
    ):
        try:
            yield
            process.wait()
        finally:
            # It must stop its own components, which a kill would leave running.
            process.terminate()
            process.wait()
            output.seek(0)
            sys.stderr.write(output.read())
        if process.returncode:
            raise RigError(f"one of {', '.join(names)} has failed; see above")


def main() -> None:
    parts = chosen_parts()
    # Build first, so that the compiler and the components do not compete for the cores.
    run([*CARGO_TEST, "--no-run"])
    here = [name for name in parts if name not in WAITING_PARTS] or list(parts)
    with meanwhile([name for name in parts if name not in here]):
        for name in here:
            print(f"== {name}", file=sys.stderr)
            began = time.monotonic()
            run_part(parts[name])
            print(f"== {name} passed in {time.monotonic() - began:.0f} s", file=sys.stderr)


run_main(main)
