"""Demands that the explorer finds each bug of tests/mutants, from no story."""

import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from rig.mutants.switched import SCRATCH, Bug, build, fits, play
from rig.processes import ROOT, RigError, Variables

PATCHES = sorted((ROOT / "tests/mutants").glob("*.patch"))
MOST_RUNS = 20_000
MOST_STEPS = 10
PROMISES = 16


@dataclass(frozen=True)
class Finding:
    promise: str
    runs: int
    seconds: float
    steps: int


def bug_of(patch: Path) -> Bug:
    paths = re.findall(r"^\+\+\+ b/(\S+)", patch.read_text(), re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / path, Path(folder, path))
        if subprocess.run(["git", "apply", str(patch)], cwd=folder, check=False).returncode:
            raise RigError(f"{patch.name} no longer applies")
        bug = Bug(patch.stem, {path: Path(folder, path).read_text() for path in paths})
    if not fits(bug):
        raise RigError(f"{patch.name} changes something outside the bodies of functions")
    return bug


def promises_of(patch: Path) -> set[str]:
    """The first line of a patch says what the bug is, and which promises it can break."""
    return set(re.findall(r"\bP\d+\b", patch.read_text().splitlines()[0]))


def check_patches(_variables: Variables) -> None:
    if not [bug_of(patch) for patch in PATCHES]:
        raise RigError("tests/mutants has no patches")
    uncovered = {f"P{number}" for number in range(1, PROMISES + 1)}.difference(
        *map(promises_of, PATCHES)
    )
    if uncovered:
        raise RigError(f"no mutant breaks {', '.join(sorted(uncovered))}")


def hunt(_variables: Variables) -> None:
    viable = build([bug_of(patch) for patch in PATCHES])
    print("| Planted bug | Promise | Runs | Seconds | Steps |\n|---|---|---|---|---|")
    faults = []
    for number, patch in enumerate(PATCHES):
        found = find(number, patch.stem) if number in viable else "does not compile"
        if isinstance(found, str):
            faults.append(f"{patch.name} {found}")
            continue
        cells = [found.promise, f"{found.runs:,}", f"{found.seconds:.1f}", str(found.steps)]
        print(f"| `{patch.stem}` | {' | '.join(cells)} |", flush=True)
        if found.promise not in promises_of(patch):
            faults.append(f"{patch.name} broke {found.promise}, which it does not name")
        if found.steps > MOST_STEPS:
            faults.append(f"{patch.name} shrank to {found.steps} steps, not {MOST_STEPS}")
    if faults:
        raise RigError("\n".join(faults))


def find(number: int, name: str) -> Finding | str:
    story, started = SCRATCH / f"{name}.yaml", time.monotonic()
    _, search = play(number, "explore", "--runs", str(MOST_RUNS), "--out", story)
    seconds = time.monotonic() - started
    runs = re.search(r"^run (\d+) of seed", search, re.MULTILINE)
    if not runs:
        return f"was not found in {MOST_RUNS} runs"
    promise = re.search(r"expected +(P\d+):", play(number, "run", story)[1])
    if not promise:
        return f"does not show again in {story}"
    # With no bug switched on, only a trap or a promise that the story no longer meets may fail it.
    if re.search(r"expected +P\d+:", play(len(PATCHES), "run", story)[1]):
        return f"is not what {story} shows"
    steps = re.findall(r"^ +- ", story.read_text(), re.MULTILINE)
    return Finding(promise[1], int(runs[1]), seconds, len(steps))
