"""The program that serves the simulator."""

import os
from pathlib import Path

from rig.processes import ROOT


def program() -> Path:
    """The binary that `tests/run` has built, unless PYRITE_TEST_SIMULATOR names another."""
    built = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/pyrite"
    return Path(os.environ.get("PYRITE_TEST_SIMULATOR") or built).resolve()
