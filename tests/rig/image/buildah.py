"""buildah with no daemon and no registry, and with its storage in a scratch folder."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from rig.cache import debian_libraries, installed
from rig.processes import ROOT, Command, run


class Image:
    def __init__(self, binary: Path, scratch: Path) -> None:
        """Builds it as the release workflow does."""
        prefix, program, root = installed("buildah"), scratch / "buildah", scratch / "root"
        # It starts itself again with an empty environment, so LD_LIBRARY_PATH would not last.
        shutil.copy(prefix / "usr/bin/buildah", program)
        libraries = debian_libraries("buildah")
        run([prefix / "usr/bin/patchelf", "--force-rpath", "--set-rpath", libraries, program])
        storage = [f"--root={scratch}/storage", f"--runroot={scratch}/run", "--storage-driver=vfs"]
        self.buildah: Command = [program, *storage]
        policy = f"--signature-policy={prefix}/etc/containers/policy.json"
        self.local = ["--pull-never", "--quiet", policy]

        run([ROOT / "deploy/image-root.sh", binary, root])
        recipe = [f"--build-context=root={root}", "--tag=pyrite", "."]
        run([*self.buildah, "build", "--isolation=chroot", *self.local, *recipe])
        described = subprocess.check_output([*self.buildah, "inspect", "--type=image", "pyrite"])
        self.entrypoint: list[str] = json.loads(described)["OCIv1"]["config"]["Entrypoint"]

    def container(self, name: str, flags: Sequence[str] = (), hosts: Sequence[str] = ()) -> Command:
        """What to put before a command to run it in a new container, as the image's own user."""
        names = [f"--add-host={host}:127.0.0.1" for host in hosts]
        run([*self.buildah, "from", *self.local, *names, f"--name={name}", "pyrite"])
        return [*self.buildah, "run", "--isolation=chroot", "--cap-drop=ALL", *flags, name, "--"]
