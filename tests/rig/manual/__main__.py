"""Plays the README and the docs in a fresh clone, with the `pyrite` that the README installs.

Usage: python3 -m rig.manual [PAGE...]

Pages that are named by their paths are read from the working tree, and get its debug build.
"""

import os
import shlex
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from rig import browser, clone, loopback, simulator
from rig.cache import debian_libraries, installed, programs
from rig.examples import OFFLINE_GO
from rig.manual.player import play, write_yaml_blocks
from rig.manual.reading import pages
from rig.processes import ROOT, RigError, run, run_main

CONFINED = "--confined"
PORT = 6385
# They need the network, and the part `installation` plays them.
SET_APART = ("docs/reference/installation.md", "docs/guides/test-an-ironic-client.md")


def confine(names: list[str]) -> None:
    """The docs use fixed ports, so they get a network of their own, once all is downloaded."""
    run(["cargo", "fetch", "--locked"])
    for name in ("clients", "curl", "go", "helpers", "ironic", "kube", "playwright"):
        installed(name)
    browser.chromium()
    if not shutil.which("htpasswd"):
        installed("htpasswd")
    command: list[str | Path] = [sys.executable, "-B", "-m", "rig.manual", CONFINED, *names]
    run(loopback.confined(command), {"PYTHONPATH": str(ROOT / "tests")})


def provide_htpasswd(folder: Path) -> None:
    prefix = installed("htpasswd")
    libraries = shlex.quote(debian_libraries("htpasswd"))
    program = shlex.quote(str(prefix / "usr/bin/htpasswd"))
    (folder / "htpasswd").write_text(f'#!/bin/sh\nLD_LIBRARY_PATH={libraries} exec {program} "$@"')
    (folder / "htpasswd").chmod(0o755)


def play_all(names: list[str], source: Path, scratch: Path) -> None:
    own = scratch / "bin"
    own.mkdir()
    if not shutil.which("htpasswd"):
        provide_htpasswd(own)
    if names:
        (own / "pyrite").symlink_to(simulator.program())
    text = ROOT if names else source
    path = [own, *map(programs, ("curl", "go", "kube")), os.environ["PATH"], programs("clients")]
    variables = {
        **clone.cargo_settings(scratch),
        **write_yaml_blocks(text, scratch / "yaml"),
        **OFFLINE_GO,
        "CARGO_NET_OFFLINE": "true",
        "PATH": os.pathsep.join(map(str, path)),
        # What the wheel would have installed.
        "PYTHONPATH": str(source / "python"),
        "PYTEST_PLUGINS": "pyrite_ironic.plugin",
        "no_proxy": "127.0.0.1",
    }
    known = {page.name: page for page in pages(text) if page.name not in SET_APART}
    failures = [f"{name} is not a page of this part" for name in names if name not in known]
    for page in known.values():
        if page.commands() and (page.name in names or not names):
            try:
                play(page, source, variables)
            except RigError as error:
                failures.append(str(error))
            # No page may lean on what another has left behind.
            run(["git", "-C", source, "clean", "--quiet", "--force", "-d"])
    if failures:
        raise RigError("\n\n".join(failures))


def main() -> None:
    names = sys.argv[1:]
    if CONFINED not in names:
        return confine(names)
    names.remove(CONFINED)
    try:
        socket.create_server(("127.0.0.1", PORT)).close()
    except OSError:
        raise RigError(f"the docs use port {PORT}; stop what listens there") from None
    with clone.fresh() as source, tempfile.TemporaryDirectory(prefix="pyrite-manual-") as scratch:
        play_all(names, source, Path(scratch))


run_main(main)
