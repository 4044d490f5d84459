"""Puts the end of a journal into words, for a test that has failed."""

from __future__ import annotations

import json

from pyrite_ironic.models import Entry

ENTRIES = 30
LEFT_OUT = ("seq", "at", "kind", "node", "uuid", "body", "version")


def line(entry: Entry) -> str:
    details = [
        f"{key}={json.dumps(value)}"
        for key, value in entry.items()
        if key not in LEFT_OUT and value is not None
    ]
    lead = f"{entry['seq']:>4} {entry['at']} {entry.get('node') or '-'} {entry['kind']}"
    return " ".join([lead, *details])


def ending(journal: list[Entry]) -> str:
    """A client that polls would push all else out, so reads that succeeded are left out."""
    telling = [it for it in journal if (it.get("method"), it.get("status")) != ("GET", 200)]
    return "\n".join(map(line, telling[-ENTRIES:]))
