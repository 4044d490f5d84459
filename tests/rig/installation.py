"""Each way to install must give a binary that needs nothing from the checkout."""

import os
import shutil
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from rig import clone, newcomer
from rig.cache import programs
from rig.manual.player import play
from rig.manual.reading import read
from rig.manual.terminal import Terminal
from rig.processes import RigError, Variables, run

PAGE = "docs/reference/installation.md"


def check(_variables: Variables) -> None:
    """The page's own commands make the first binary, the wheel and the crates."""
    linters = os.pathsep.join([str(programs("shellcheck")), os.environ["PATH"]])
    run([programs("actionlint") / "actionlint"], {"PATH": linters})
    with tempfile.TemporaryDirectory(prefix="pyrite-installed-") as name:
        home = Path(name)
        variables = {
            **clone.cargo_settings(home / "git"),
            "PATH": os.pathsep.join([str(home / "git/bin"), os.environ["PATH"]]),
        }
        with clone.fresh() as source:
            play(read(PAGE, (source / PAGE).read_text()), source, variables)
            wheels = shutil.copytree(source / "dist", home / "wheels")
            crates = [shutil.copy(it, home) for it in source.glob("target/package/*.crate")]
        install_wheel(wheels, home / "wheel")
        newcomer.check(wheels)
        install_crates([Path(crate) for crate in crates], home / "crates", variables)

        (home / "empty").mkdir()
        for way in ("git", "wheel", "crates"):
            with Terminal(home, home / "empty", {}) as terminal:
                output = terminal.enter(f"../{way}/bin/pyrite run forced-detach")
            if "ok      forced-detach" not in output:
                raise RigError(f"the binary from the {way} did not play the scenario:\n{output}")
            print(f"the binary from the {way} plays forced-detach", file=sys.stderr)


def install_wheel(wheels: Path, prefix: Path) -> None:
    run([sys.executable, "-m", "venv", prefix])
    run([prefix / "bin/pip", "install", "--quiet", "--no-index", *wheels.glob("*.whl")])


def install_crates(crates: list[Path], prefix: Path, variables: Variables) -> None:
    """No registry has them, so each finds the others through a patch."""
    with clone.place("crates") as folder:
        unpacked = {}
        for crate in crates:
            with tarfile.open(crate) as archive:
                for member in archive:
                    # The archive's fixed date would let cargo take an older build for this one's.
                    archive.extract(member, folder, set_attrs=False)
            manifest = folder / crate.stem / "Cargo.toml"
            unpacked[tomllib.loads(manifest.read_text())["package"]["name"]] = manifest
            if not (folder / crate.stem / "LICENSE").is_file():
                raise RigError(f"{crate.name} has no LICENSE")
        binary = unpacked.pop("pyrite")
        patches = [
            f'--config=patch.crates-io.{name}.path="{manifest.parent}"'
            for name, manifest in unpacked.items()
        ]
        # `cargo install` either forbids the patches or disregards the lock file.
        target = folder / "target"
        build = ["cargo", "build", "--quiet", f"--manifest-path={binary}", f"--target-dir={target}"]
        run([*build, *patches], variables)
        (prefix / "bin").mkdir(parents=True)
        shutil.copy(target / "debug/pyrite", prefix / "bin")
