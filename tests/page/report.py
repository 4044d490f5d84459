"""The page that `pyrite run --html` writes."""

import json
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from page.browser import HOSTILE, PageTest
from page.lab import PROGRAM


class Report(PageTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def play(self, *arguments: str, status: int = 0) -> None:
        path = self.folder / "report.html"
        ended = subprocess.run([PROGRAM, "run", *arguments, "--html", path], capture_output=True)
        self.assertEqual(ended.returncode, status, ended.stderr)
        self.page.goto(path.as_uri())

    def story(self, name: str, *steps: object) -> str:
        path = self.folder / "story.yaml"
        path.write_text(json.dumps({"name": name, "steps": steps}))
        return str(path)

    def test_a_run_is_stepped_through_with_no_other_file(self) -> None:
        seed = str(2**64 - 1)
        self.play("forced-detach", "lifecycle", "--seed", seed)
        self.expect_text("#tally", "2 passed")
        self.expect_text("#subject", f"forced-detachpassedseed {seed}")
        bands = self.page.locator("#ribbon .band")
        expect(bands.first).to_have_text("enroll")
        expect(bands.last).to_have_text("gone")

        bands.filter(has_text="deploy failed").click()
        self.expect_place("deploy failed")
        self.press("l", "ArrowUp")
        self.expect_text("#moments [aria-selected=true]", "abort")
        self.expect_place("wait call-back")

        self.press("j")
        self.page.reload()
        self.expect_text("#subject", "lifecycle")
        self.assertEqual(
            {url.split("#")[0] for url in self.requests}, {self.page.url.split("#")[0]}
        )

    def test_several_hosts_are_counted_or_shown_singly(self) -> None:
        steps = [
            {"host": {"name": "a", "image": True}},
            {"host": {"name": "b"}},
            {"settle": {}},
            {"expect": {"node": "a", "state": "active"}},
            {"expect": {"node": "b", "state": "manageable"}},
        ]
        self.play(self.story("two", *steps))
        expect(self.page.locator(".state.visited")).to_have_text(["manageable1", "active1"])
        self.page.get_by_label("Host").select_option("b")
        self.expect_place("manageable")

    def test_a_failure_comes_first_and_its_text_stays_text(self) -> None:
        steps = [
            {"rule": {"when": {"state": "verifying"}, "then": {"fail": HOSTILE}}},
            {"host": {"name": "worker-0"}},
            {"wait": {"host": "worker-0", "status": {"errorType": "registration error"}}},
            {"expect": {"node": "worker-0", "state": "active"}},
        ]
        self.play("lifecycle", self.story(HOSTILE, *steps), status=1)
        self.expect_text("#tally", "1 passed, 1 failed")
        self.expect_text("#reasons", "story.yaml:1")
        self.expect_text("#reasons", "expect: {node: worker-0, state: active}")
        for part in ("#subject", "#scenarios", "#moments"):
            self.expect_text(part, HOSTILE)
        self.expect_no_markup_from_data()
