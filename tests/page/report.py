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

    def test_no_band_has_its_name_cut(self) -> None:
        self.play("lifecycle")
        bands = self.page.locator("#ribbon .band")
        self.assertGreater(bands.count(), 20)
        cut = "all => all.filter(it => it.scrollWidth > it.clientWidth).map(it => it.textContent)"
        self.assertEqual(bands.evaluate_all(cut), [])
        for band in bands.all():
            self.assertNotEqual(band.inner_text(), "")
            expect(band).to_be_in_viewport(ratio=1)

    def test_it_opens_on_the_failing_host_with_the_failing_step_marked(self) -> None:
        hosts = [{"host": {"name": name, "image": True}} for name in ("a", "ab")]
        failures: list[tuple[str, list[object]]] = [
            # The last line of all; one with many after it; and one that is not the last step.
            ("expect", [{"settle": {}}, {"expect": {"node": "ab", "state": "available"}}]),
            ("wait", [{"wait": {"host": "ab", "state": "deleting"}}]),
            ("never", [{"never": {"node": "ab", "state": "active"}}, {"settle": {}}]),
        ]
        for verb, steps in failures:
            with self.subTest(verb):
                self.play(self.story(verb, *hosts, *steps), status=1)
                expect(self.page.get_by_label("Host")).to_have_value("ab")
                marked = self.rows("Timeline").filter(has=self.page.locator(".chip"))
                expect(marked).to_contain_text(f"failed{verb}: ")
                expect(marked).to_be_in_viewport(ratio=0.9)
                self.expect_place("active")

    def test_it_opens_on_the_host_of_a_broken_promise(self) -> None:
        steps = [{"host": {"name": name}} for name in ("a", "b")]
        self.play(self.story("two", *steps, {"wait": {"host": "a", "state": "available"}}))
        # The operator keeps its promises, so the breach is written into the report's data.
        breach = {"outcome": "failed", "promise": "P13", "expected": "P13", "seen": "b: not erased"}
        path = self.folder / "report.html"
        path.write_text(path.read_text().replace('"outcome":"passed"', json.dumps(breach)[1:-1]))
        self.page.reload()
        expect(self.page.get_by_label("Host")).to_have_value("b")
        self.expect_text("#moments", "failedthe story is over")

    def test_back_returns_to_the_scenario_before(self) -> None:
        self.play("forced-detach", "lifecycle")
        self.rows("Scenarios").last.click()
        self.expect_text("#subject", "lifecycle")
        self.page.go_back()
        self.expect_text("#subject", "forced-detach")

    def test_it_is_not_written_over_its_scenario(self) -> None:
        steps = [{"host": {"name": "a"}}, {"wait": {"host": "a", "state": "available"}}]
        story = Path(self.story("mine", *steps))
        text = story.read_text()
        for name in (str(story), "./story.yaml"):
            command = [str(PROGRAM), "run", str(story), "--html", name]
            ended = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(story.read_text(), text)
            self.assertNotEqual(ended.returncode, 0)
            self.assertRegex(ended.stderr, "--html.*story.yaml")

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
