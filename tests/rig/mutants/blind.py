"""Plays the library and the explorer on changes that cargo-mutants makes, and nobody chose."""

import hashlib
import json
import os
import subprocess
from collections import Counter
from typing import Any

from rig.cache import programs
from rig.mutants.switched import SCRATCH, Bug, build, play, source
from rig.processes import ROOT, RigError, Variables

FILES = ["operator/src/host/**/*.rs", "provisioner/src/**/*.rs"]
SAMPLE = 30
# About half of what cargo-mutants proposes does not compile.
DRAWN = 80
SEED = 5
RUNS = 2_000
# Far more than either takes with no bug.
LIBRARY_SECONDS = 30
EXPLORER_SECONDS = 120


def proposals() -> list[dict[str, Any]]:
    command = [str(programs("cargo-mutants") / "cargo-mutants"), "mutants", "--workspace"]
    command += ["--list", "--json", *(f"--file={glob}" for glob in FILES)]
    listed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout
    return list(json.loads(listed))


def shuffled(found: list[dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    """Line numbers have no part in the order, so that a seed keeps its sample across edits."""
    seen: Counter[str] = Counter()

    def lot(proposal: dict[str, Any]) -> bytes:
        change = proposal["file"] + proposal["name"].split(": ", 1)[1]
        seen[change] += 1
        return hashlib.sha256(f"{seed} {change} {seen[change]}".encode()).digest()

    return sorted(found, key=lot)


def bug_of(proposal: dict[str, Any]) -> Bug:
    lines = source(proposal["file"])
    start, end = (
        sum(map(len, lines[: place["line"] - 1])) + place["column"] - 1
        for place in (proposal["span"]["start"], proposal["span"]["end"])
    )
    text = "".join(lines)
    changed = text[:start] + proposal["replacement"] + text[end:]
    return Bug(proposal["name"], {proposal["file"]: changed})


def catcher(number: int) -> str | None:
    if not play(number, "run", "--all", seconds=LIBRARY_SECONDS)[0]:
        return "library"
    search = ["explore", "--runs", str(RUNS), "--out", str(SCRATCH / "finding.yaml")]
    return None if play(number, *search, seconds=EXPLORER_SECONDS)[0] else "explorer"


def measure(_variables: Variables) -> None:
    seed = int(os.environ.get("PYRITE_TEST_SEED") or SEED)
    viable = build([bug_of(it) for it in shuffled(proposals(), seed)[:DRAWN]])
    if len(viable) < SAMPLE:
        raise RigError(f"only {len(viable)} of {DRAWN} changes compile")
    if found := catcher(DRAWN):
        raise RigError(f"the {found} fails with no change switched on")
    caught = 0
    for number, bug in list(viable.items())[:SAMPLE]:
        found = catcher(number)
        caught += found is not None
        print(f"{number:2} {found or 'SURVIVES':8} {bug.name}", flush=True)
    print(f"seed {seed}: {caught} of {SAMPLE} caught; read each survivor")
