"""A fresh clone of the last commit, and the settings that keep building it cheap."""

import contextlib
import fcntl
import hashlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from rig.cache import CACHE
from rig.processes import ROOT, TARGET, Variables, borrow_dependencies, run

# Apart from the checkout's own builds, which would take the clone's crates for theirs.
BUILDS = TARGET / "clone-builds"


@contextlib.contextmanager
def place(name: str) -> Iterator[Path]:
    """An empty folder, always at the same path, because the compiler's caches are tied to it."""
    # Not below the checkout, where cargo would find its workspace and its settings.
    folder = CACHE / "clones" / hashlib.sha256(bytes(ROOT)).hexdigest()[:12] / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


@contextlib.contextmanager
def fresh() -> Iterator[Path]:
    if subprocess.check_output(["git", "status", "--porcelain"], cwd=ROOT):
        print("there are changes, but the clone has only what is committed", file=sys.stderr)
    with place("pyrite") as folder:
        run(["git", "clone", "--quiet", ROOT, folder])
        borrow_dependencies(BUILDS / "debug")
        # Cargo trusts the files of a `--git` source never to change, and would skip the build.
        for record in BUILDS.glob("debug/.fingerprint/pyrite-*"):
            shutil.rmtree(record)
        yield folder


def cargo_settings(programs: Path) -> Variables:
    """Results land where the docs say. All that leads to them is shared, in `BUILDS`."""
    return {"CARGO_BUILD_BUILD_DIR": str(BUILDS), "CARGO_INSTALL_ROOT": str(programs)}
