"""Finds the `pyrite` that goes with this client."""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import shutil
import subprocess

from pyrite_ironic.errors import PyriteError
from pyrite_ironic.models import VERSION

__tracebackhide__ = True

REMEDY = f"install the wheel pyrite-ironic {VERSION}, or set PYRITE_BINARY to pyrite {VERSION}"


def from_the_wheel() -> str | None:
    """Its folder is not on the PATH unless the environment has been activated."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("pyrite-ironic") or []:
            if file.name == "pyrite":
                return os.path.normpath(str(file.locate()))
    return None


def find() -> str:
    name = os.environ.get("PYRITE_BINARY") or from_the_wheel() or "pyrite"
    if not (path := shutil.which(name)):
        raise PyriteError(f"there is no program {name}: {REMEDY}")
    try:
        said = subprocess.run(
            [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PyriteError(f"{path} does not run ({error}): {REMEDY}") from None
    version = said.decode(errors="replace").partition("\n")[0]
    if version != f"pyrite {VERSION}":
        raise PyriteError(f"{path} says that it is {version!r}: {REMEDY}")
    return path
