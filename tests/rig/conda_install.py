"""Installs conda-forge packages without conda. Runs in the `helpers` environment.

Usage: conda_install.py REQUIREMENTS PREFIX
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler


async def install(specs: list[str], prefix: Path) -> None:
    # On the same disk as the prefix, so that files are linked and not copied.
    with tempfile.TemporaryDirectory(dir=prefix) as downloads:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=Path(downloads, "packages"), show_progress=False
        )


if __name__ == "__main__":
    requirements, prefix = map(Path, sys.argv[1:])
    prefix.mkdir()
    asyncio.run(install(requirements.read_text().split(), prefix))
