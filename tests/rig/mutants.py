"""Plants each bug of tests/mutants in a scratch copy, and demands that the explorer finds it."""

import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from rig.processes import ROOT, RigError, Variables, run

PATCHES = sorted((ROOT / "tests/mutants").glob("*.patch"))
# A target folder of its own, so that no binary with a planted bug can pass for the real one.
SCRATCH = ROOT / "target/mutants"
COPY = SCRATCH / "source"
MOST_RUNS = 20_000
MOST_STEPS = 10
PROMISES = 11


@dataclass(frozen=True)
class Finding:
    promise: str
    runs: int
    seconds: float
    steps: int


def check_patches(_variables: Variables) -> None:
    if not PATCHES:
        raise RigError("tests/mutants has no patches")
    for patch in PATCHES:
        run(["git", "-C", str(ROOT), "apply", "--check", str(patch)])
    uncovered = {f"P{number}" for number in range(1, PROMISES + 1)}.difference(
        *map(promises_of, PATCHES)
    )
    if uncovered:
        raise RigError(f"no mutant breaks {', '.join(sorted(uncovered))}")


def hunt(_variables: Variables) -> None:
    rows = ["| Planted bug | Promise | Runs | Seconds | Steps |", "|---|---|---|---|---|"]
    for patch in PATCHES:
        found = find(patch)
        rows.append(
            f"| `{patch.stem}` | {found.promise} | {found.runs} | {found.seconds:.1f} "
            f"| {found.steps} |"
        )
        print(rows[-1], flush=True)
        if found.promise not in promises_of(patch):
            raise RigError(f"{patch.name} broke {found.promise}, which it does not name")
        if found.steps > MOST_STEPS:
            raise RigError(f"{patch.name} shrank to {found.steps} steps, not {MOST_STEPS}")
    print("\n".join(rows))


def promises_of(patch: Path) -> set[str]:
    """The first line of a patch says what the bug is, and which promises it can break."""
    return set(re.findall(r"\bP\d+\b", patch.read_text().splitlines()[0]))


def find(patch: Path) -> Finding:
    binary, story = str(build(patch)), SCRATCH / f"{patch.stem}.yaml"
    started = time.monotonic()
    search = output([binary, "explore", "--runs", str(MOST_RUNS), "--out", str(story)])
    seconds = time.monotonic() - started
    runs = re.search(r"^run (\d+) of seed", search, re.MULTILINE)
    if not runs:
        raise RigError(f"the explorer did not find {patch.name} in {MOST_RUNS} runs")
    promise = re.search(r"expected +(P\d+):", output([binary, "run", str(story)]))
    if not promise:
        raise RigError(f"{story} does not replay the breach")
    steps = re.findall(r"^ +- ", story.read_text(), re.MULTILINE)
    return Finding(promise[1], int(runs[1]), seconds, len(steps))


def output(command: list[str]) -> str:
    return subprocess.run(command, check=False, capture_output=True, text=True).stdout


def build(patch: Path) -> Path:
    mirror_sources()
    # Without the ceiling, git would take the copy for a part of the repository around it.
    run(["git", "-C", str(COPY), "apply", str(patch)], {"GIT_CEILING_DIRECTORIES": str(SCRATCH)})
    manifest = ["--manifest-path", str(COPY / "Cargo.toml"), "--target-dir", str(SCRATCH)]
    run(
        ["cargo", "build", "--quiet", "--locked", "--release", *manifest],
        {"CARGO_INCREMENTAL": "1"},
    )
    return SCRATCH / "release/pyrite"


def mirror_sources() -> None:
    """Files that are right already keep their times, so that cargo rebuilds only what changed."""
    listing = [
        "git",
        "-C",
        str(ROOT),
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]
    names = {name for name in output(listing).split("\0") if (ROOT / name).is_file()}
    for stale in COPY.rglob("*"):
        if stale.is_file() and str(stale.relative_to(COPY)) not in names:
            stale.unlink()
    for name in names:
        source, copy = ROOT / name, COPY / name
        if not (copy.is_file() and copy.read_bytes() == source.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
