"""Builds the image from the release binary, and runs the manifests' containers in it."""

import os
import sys
from pathlib import Path

from rig import loopback
from rig.cache import installed
from rig.processes import ROOT, RigError, Variables, release_build, run

# The manifests listen on every address, so they get a network that has only loopback. With
# process IDs of their own too, no container can outlive the run.
APART = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


def check(_variables: Variables) -> None:
    if os.geteuid():
        raise RigError("only root can run a container as the image's user; run this part as root")
    check_binary(release_build())


def check_binary(binary: Path) -> None:
    for name in ("buildah", "helpers", "kube"):
        installed(name)
    inside: list[str | Path] = [sys.executable, "-B", "-m", "rig.image", binary]
    command = [*APART, sys.executable, "-I", loopback.__file__, *inside]
    run(command, {"PYTHONPATH": str(ROOT / "tests")})
