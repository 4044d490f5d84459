"""Installs each set of pinned programs once, into the user's cache.

Usage: python3 -m rig.cache NAME...    installs those sets, and prints a PATH that holds them
"""

import fcntl
import getpass
import hashlib
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from rig.processes import RigError, run, run_main

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pyrite"
OLDEST_PYTHON = (3, 11)


def from_pypi(requirements: Path, prefix: Path) -> None:
    if sys.version_info < OLDEST_PYTHON:
        raise RigError("Ironic needs Python {}.{} or newer".format(*OLDEST_PYTHON))
    run([sys.executable, "-m", "venv", prefix], stdout=sys.stderr)
    run(
        [prefix / "bin/python", "-m", "pip", "-q", "install", "-r", requirements], stdout=sys.stderr
    )


def from_conda_forge(requirements: Path, prefix: Path) -> None:
    python = programs("helpers") / "python"
    run([python, "-I", HERE / "conda_install.py", requirements, prefix], stdout=sys.stderr)


def from_crates_io(requirements: Path, prefix: Path) -> None:
    """Unoptimised, since that builds in half the time and the tools have little to do."""
    crates = requirements.read_text().split()
    run(["cargo", "install", "-q", "--locked", "--debug", "--root", prefix, *crates])


def with_typescript(requirements: Path, prefix: Path) -> None:
    """conda-forge's `tsc` is a wrapper that works only in an activated environment."""
    from_conda_forge(requirements, prefix)
    (prefix / "bin/tsc").unlink()
    (prefix / "bin/tsc").symlink_to("../lib/node_modules/typescript/bin/tsc")


def from_ansible(requirements: Path, prefix: Path) -> None:
    """Takes only openstack.cloud. The whole package is 20,000 files, and slow to install."""
    # The package asks for a newer Python than this collection needs.
    download = ["-m", "pip", "-q", "download", "--no-deps", "--ignore-requires-python"]
    python = programs("clients") / "python"
    run([python, *download, "-r", requirements, "-d", prefix], stdout=sys.stderr)
    [wheel] = prefix.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        wanted = "ansible_collections/openstack/cloud/"
        archive.extractall(prefix, [name for name in archive.namelist() if name.startswith(wanted)])
    wheel.unlink()


def from_debian(requirements: Path, prefix: Path) -> None:
    """Unpacks packages and all that they need, whatever this machine has. Needs no root."""
    prefix.mkdir()
    with tempfile.TemporaryDirectory(dir=prefix) as folder:
        lists, archives = Path(folder, "lists"), Path(folder, "archives")
        for store in (lists, archives):
            (store / "partial").mkdir(parents=True)
        # Programs look for their data beside themselves, so apt must take nothing for installed.
        nothing = Path(folder, "status")
        nothing.touch()
        settings = {
            "Dir::State::status": nothing,
            "Dir::State::Lists": lists,
            "Dir::Cache": folder,
            "Dir::Cache::Archives": archives,
            "Debug::NoLocking": "true",
            # As root, apt would download as a user who cannot write here.
            "APT::Sandbox::User": getpass.getuser(),
            "Acquire::Languages": "none",
        }
        apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
        run([*apt, "update"], stdout=sys.stderr)
        fetch = ["install", "--download-only", "--no-install-recommends"]
        run([*apt, *fetch, *requirements.read_text().split()], stdout=sys.stderr)
        for package in archives.glob("*.deb"):
            # The C library works only with the loader of its own build, which is the machine's.
            if not package.name.startswith("libc6_"):
                run(["dpkg-deb", "--extract", package, prefix])


# Each name has its pins in requirements/NAME.txt. Debian keeps no old versions to pin.
SOURCES: dict[str, Callable[[Path, Path], None]] = {
    "actionlint": from_conda_forge,
    "buildah": from_debian,
    "cargo-mutants": from_crates_io,
    "chromium": from_debian,
    "clients": from_pypi,
    "collection": from_ansible,
    "curl": from_conda_forge,
    "go": from_conda_forge,
    "helpers": from_pypi,
    "htpasswd": from_debian,
    "ironic": from_pypi,
    "ironic-old": from_pypi,
    "kopf": from_pypi,
    "kube": from_conda_forge,
    "linters": from_pypi,
    "playwright": from_pypi,
    "promtool": from_debian,
    "shellcheck": from_conda_forge,
    "web-linters": with_typescript,
    "wrk": from_debian,
}
# Raise a source's number when a change to it makes the copies in users' caches unfit.
REVISIONS: dict[Callable[[Path, Path], None], str] = {from_debian: "2"}


def programs(name: str) -> Path:
    return installed(name) / "bin"


def debian_libraries(name: str) -> str:
    """The LD_LIBRARY_PATH for the programs of a set from Debian."""
    return os.pathsep.join(map(str, installed(name).glob("**/lib/*-linux-gnu")))


def installed(name: str) -> Path:
    """The folder of a set, which is installed first if need be."""
    requirements = HERE / "requirements" / f"{name}.txt"
    # A virtual environment is tied to the interpreter that made it.
    recipe = requirements.read_text() + sys.base_prefix + sys.version
    recipe += REVISIONS.get(SOURCES[name], "")
    cache = CACHE / "components"
    prefix = cache / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)

    # Neither kind of environment can be moved into place, so a mark, written last, tells a whole
    # one from an interrupted one. The lock keeps a second run from taking one for the other.
    complete = prefix / ".complete"
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"installing {name} into {prefix}", file=sys.stderr)
            if prefix.exists():
                shutil.rmtree(prefix)
            SOURCES[name](requirements, prefix)
            complete.touch()
    return prefix


def main() -> None:
    print(os.pathsep.join(str(programs(name)) for name in sys.argv[1:]))


if __name__ == "__main__":
    run_main(main)
