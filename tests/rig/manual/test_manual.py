"""A wrong command in the docs must not slip through."""

import contextlib
import io
import unittest
from pathlib import Path

from rig import simulator
from rig.manual import checks
from rig.manual.player import play
from rig.manual.reading import read
from rig.processes import RigError


def sh(*lines: str) -> str:
    return "\n".join(["```sh", *lines, "```", ""])


class Manual(unittest.TestCase):
    def play(self, text: str) -> None:
        with contextlib.redirect_stderr(io.StringIO()):
            path = f"{simulator.program().parent}:/usr/bin:/bin"
            play(read("new.md", text), Path("/"), {"PATH": path})

    def test_state_lasts_from_one_command_to_the_next(self) -> None:
        first = sh("name='a", "b'", 'say() { echo "$PWD" \\', "  $name; }", "cd /usr")
        self.play(f"{first}\nThen:\n\n{sh('say')}\n```text\n/usr a b\n```\n")

    def test_each_kind_of_mistake_is_reported_with_its_line(self) -> None:
        mistakes = {
            "new.md:3: `false`": sh("true", "false", "true"),
            "new.md:2: `false && true`": sh("false && true"),
            "new.md:2: `false | true`": sh("false | true"),
            "new.md:4: `false`": "1. Indented:\n\n   ```sh\n   false\n   ```\n",
            "new.md:2: bash cannot read": sh("echo 'open"),
            "new.md:2: the page shows": sh("echo seen") + "\n```text\nshown\n```\n",
            "new.md:2: `pyrite sim --gone`": sh("pyrite sim --gone"),
            "new.md:2: `pyrite run --gone`": "A sentence\nwith `pyrite run\n--gone` in it.",
            "has no --gone": "| `pyrite run --gone FILE` |",
            "new.md:2: give the block": "```\nfalse\n```\n",
            "new.md:2: a command belongs": "```text\npyrite crds\n```\n",
            "new.md:3: a block of code": "Unfenced:\n\n    false\n",
            "new.md:1: a block of code": "```sh\nfalse\n",
        }
        for message, text in mistakes.items():
            with self.subTest(text):
                with self.assertRaises(RigError) as raised:
                    self.play(text)
                self.assertIn(message, str(raised.exception))

    def test_unknown_parts_and_stale_exceptions_are_reported(self) -> None:
        with self.assertRaises(RigError) as raised:
            checks.audit([read("new.md", "`tests/run gone`")], ["workspace"])
        self.assertIn("new.md:1: tests/run has no part `gone`", str(raised.exception))
        self.assertIn("is not one command of README.md", str(raised.exception))
