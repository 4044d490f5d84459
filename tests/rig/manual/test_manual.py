"""A wrong command in the docs must not slip through, nor a table that lags behind the code."""

import contextlib
import io
import json
import re
import subprocess
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from rig import simulator
from rig.manual import checks, exceptions, structure
from rig.manual.player import play
from rig.manual.reading import read
from rig.processes import ROOT, RigError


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
        self.assertIn("testing.md lacks `workspace`", str(raised.exception))

    def test_a_manual_that_outgrows_its_limits_is_reported(self) -> None:
        full = [read("new.md", "word " * 26_000), *[read("empty.md", "")] * 21]
        self.assertEqual(list(structure.excess(full)), [])
        with self.assertRaises(RigError) as raised:
            checks.audit([*full, read("more.md", "word")], [])
        self.assertIn("has 23 pages", str(raised.exception))
        self.assertIn("has 26,001 words", str(raised.exception))

    def test_broken_links_are_reported(self) -> None:
        sound = "# A host's `life`\n[a](#a-hosts-life) [b](README.md#pyrite) [c](https://c.test)"
        page = read("new.md", f"{sound} [d](gone.md) [e](README.md#gone) [f](#gone)")
        missing = [fault.split()[-1] for fault in structure.broken_links(ROOT, page)]
        self.assertEqual(missing, ["gone.md", "README.md#gone", "#gone"])


def admin(path: str) -> dict[str, Any]:
    with (
        simulator.serving(simulator.program()) as (url, _),
        build_opener(ProxyHandler({})).open(f"{url}/admin/{path}", timeout=60) as reply,
    ):
        return dict(json.load(reply))


class Tables(unittest.TestCase):
    def assert_named(self, page: str, names: Iterable[str]) -> None:
        text, wanted = (ROOT / page).read_text(), list(names)
        self.assertTrue(wanted)
        missing = [name for name in wanted if not re.search(f"`{re.escape(name)}[`:]", text)]
        self.assertEqual(missing, [], f"{page} lacks these")

    def test_settings(self) -> None:
        self.assert_named(exceptions.SIMULATOR, admin("config"))

    def test_routes_and_the_keys_of_rules_and_labs(self) -> None:
        document = admin("openapi.json")
        routes = (it.removeprefix("/admin/") for it in document["paths"] if "/admin/" in it)
        self.assert_named(exceptions.ADMIN_API, routes)
        for page, shape in (
            (exceptions.ADMIN_API, "When"),
            (exceptions.ADMIN_API, "Then"),
            (exceptions.LABS, "ServerSpec"),
            (exceptions.LABS, "NodeSpec"),
        ):
            self.assert_named(page, document["components"]["schemas"][shape]["properties"])

    def test_bundled_labs_and_models(self) -> None:
        for flag in ("--list-configs", "--list-models"):
            listing = subprocess.check_output([simulator.program(), "sim", flag], text=True)
            self.assert_named(exceptions.LABS, (line.split()[0] for line in listing.splitlines()))

    def test_steps_and_checks(self) -> None:
        shapes = json.loads((ROOT / "docs/scenario.schema.json").read_text())["definitions"]
        steps = (name for step in shapes["Step"]["oneOf"] for name in step["properties"])
        self.assert_named(exceptions.SCENARIOS, [*steps, *shapes["Check"]["properties"]])

    def test_gauges(self) -> None:
        families = (ROOT / "operator/src/metrics/families.rs").read_text()
        self.assert_named(exceptions.RUNNING, re.findall(r'"(pyrite_\w+)"', families))

    def test_sections_of_the_benchmark(self) -> None:
        sections = re.findall(
            r'^    "(\S+)": ', (ROOT / "tests/rig/bench/__main__.py").read_text(), re.M
        )
        self.assert_named(exceptions.PERFORMANCE, (f"tests/bench {name}" for name in sections))
