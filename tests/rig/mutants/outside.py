"""The operator with a planted bug runs as a process, as anyone else's would."""

import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig.cache import programs
from rig.mutants.planted import PATCHES, PROMISES, bug_of, promises_of
from rig.mutants.switched import OPTIMISED, QUICK, SCRATCH, VARIABLE, Profile, build
from rig.outside import AS_A_PROCESS
from rig.processes import ROOT, RigError, Variables, run, spawned

# One for each promise, named after the patch whose bug breaks it.
STORIES = sorted((ROOT / "tests/mutants").glob("*.yaml"))
SOUGHT = ("cleaning-is-never-on", "deletion-trusts-the-status", "crash-orphans-a-node")
SAMPLE = ("detached-host-keeps-its-power",)
# The runs mostly wait for the operator's timers.
AT_ONCE = 3


def pyrite(profile: Profile, bug: str, *arguments: str | Path) -> str:
    number = [patch.stem for patch in PATCHES].index(bug)
    program = ["env", f"{VARIABLE}={number}", str(profile.binary), *AS_A_PROCESS]
    command = [profile.binary, *arguments, "--operator", shlex.join(program), "--timeout", "20s"]
    assets = {"KUBEBUILDER_ASSETS": str(programs("kube"))}
    with spawned(command, assets, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        return process.communicate()[0].decode()


def promise_of(story: Path) -> str:
    return str(re.findall(r"kept: (P\d+)", story.read_text())[-1])


def fire(profile: Profile, stories: Sequence[Path]) -> None:
    def fault_in(story: Path) -> str | None:
        (report,) = json.loads(pyrite(profile, story.stem, "run", story, "--json"))
        if report.get("promise") == promise_of(story):
            return None
        seen = report.get("seen") or report.get("reason") or "no breach"
        return f"{story.name} did not break {promise_of(story)}: {report.get('promise')}, {seen}"

    with ThreadPoolExecutor(AT_ONCE) as pool:
        if faults := list(filter(None, pool.map(fault_in, stories))):
            raise RigError("\n".join(faults))


def seek(profile: Profile, bug: str) -> None:
    began, flags = time.monotonic(), ["--for", "5m", "--out", str(SCRATCH / bug)]
    broken = re.findall(r"expected +(P\d+):", pyrite(profile, bug, "explore", "lifecycle", *flags))
    if not promises_of(ROOT / f"tests/mutants/{bug}.patch").intersection(broken):
        raise RigError(f"{bug} was not found from outside; the search found {broken}")
    print(f"{bug} breaks {broken[0]}, found in {time.monotonic() - began:.0f} s", file=sys.stderr)


def sample(_variables: Variables) -> None:
    build([bug_of(patch) for patch in PATCHES], QUICK)
    fire(QUICK, [story for story in STORIES if story.stem in SAMPLE])
    seek(QUICK, SOUGHT[0])


def whole(_variables: Variables) -> None:
    every = {f"P{number}" for number in range(1, PROMISES + 1)}
    if lacking := every - set(map(promise_of, STORIES)):
        raise RigError(f"tests/mutants has no story that breaks {', '.join(sorted(lacking))}")
    build([bug_of(patch) for patch in PATCHES], OPTIMISED)
    # The stories prove nothing if a sound operator fails them too.
    run([OPTIMISED.binary, "run", *STORIES])
    fire(OPTIMISED, STORIES)
    for bug in SOUGHT:
        seek(OPTIMISED, bug)
