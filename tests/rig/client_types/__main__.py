"""Usage: python3 -m rig.client_types [--check]

Rewrites the clients' types from the debug binary, or only checks that they are current.
"""

import http.client
import json
import subprocess
import sys
from pathlib import Path

from rig import simulator
from rig.cache import programs
from rig.client_types import go, python, schema
from rig.processes import ROOT, RigError, run_main

PYTHON = ROOT / "python/pyrite_ironic/models.py"
GO = ROOT / "go/models.go"


def document() -> schema.Schema:
    with simulator.serving(simulator.program()) as (url, _):
        connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
        connection.request("GET", "/admin/openapi.json")
        return dict(json.load(connection.getresponse()))


def formatted(text: str, *formatter: str | Path) -> str:
    return subprocess.check_output(formatter, input=text, text=True)


def main() -> None:
    if sys.argv[1:] not in ([], ["--check"]):
        raise RigError(__doc__)
    api = document()
    found = api["info"]["version"], schema.read(api)
    ruff = programs("linters") / "ruff"
    files = {
        PYTHON: formatted(python.source(*found), ruff, "format", "--stdin-filename", PYTHON),
        GO: formatted(go.source(*found), programs("go") / "gofmt"),
    }
    for file, text in files.items():
        if not sys.argv[1:]:
            file.write_text(text)
        elif file.read_text() != text:
            raise RigError(f"{file} is out of date; in tests/, run python3 -m rig.client_types")


run_main(main)
