"""The command line of `tests/bench`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from rig.bench import crowd, growth, life, scale, throughput, traffic
from rig.bench.row import Row
from rig.processes import release_build, run_main

SECTIONS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "throughput": throughput.measure,
    "growth": growth.measure,
    "crowd": crowd.measure,
    "traffic": traffic.measure,
    "life": life.measure,
    "scale": scale.beside_replay,
    "scale-full": scale.tenfold,
}


def main() -> None:
    summary = "Measures a release build beside its peers, and prints a table in Markdown."
    parser = argparse.ArgumentParser(prog="tests/bench", description=summary)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    profiles = "dist is that of wheels and images, and takes longer to build"
    parser.add_argument("--profile", choices=["release", "dist"], default="release", help=profiles)
    arguments = parser.parse_args()
    chosen = arguments.sections or list(SECTIONS)
    for name in chosen:
        if name not in SECTIONS:
            parser.error(f"no section is called {name}; choose from {', '.join(SECTIONS)}")
    pyrite = release_build(profile=arguments.profile)
    print("| What | pyrite | Compared with | Ratio |\n|---|---|---|---|")
    for name in chosen:
        print(f"== {name}", file=sys.stderr)
        for row in SECTIONS[name](pyrite):
            print(row, flush=True)


run_main(main)
