"""A Chromium that stays on loopback, and a test case that fails on any error in its page."""

import contextlib
import json
import os
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from playwright.sync_api import Browser, Locator, expect, sync_playwright

WINDOW = {"width": 1360, "height": 860}
PATIENCE_MS = 30_000
# Beside Playwright's own flags, which turn background networking, updates and sync off.
FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
]
HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><b>&amp;'"


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    """On leaving, checks the browser's own record of its network use."""
    environment = dict(os.environ)
    if libraries := environment.get("PYRITE_TEST_CHROMIUM_LIBRARIES"):
        environment["LD_LIBRARY_PATH"] = libraries
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        log = Path(folder, "net.json")
        with playwright.chromium.launch(
            executable_path=environment["PYRITE_TEST_CHROMIUM"],
            args=[*FLAGS, f"--log-net-log={log}"],
            env=environment,
        ) as browser:
            yield browser
        if strays := beyond_loopback(json.loads(log.read_text())):
            raise AssertionError(f"the browser reached beyond loopback: {strays}")


def beyond_loopback(log: dict[str, Any]) -> list[str]:
    """Each request, connection, name look-up or datagram that was not for 127.0.0.1."""
    types = log["constants"]["logEventTypes"]
    watched = {
        types["URL_REQUEST_START_JOB"]: "url",
        types["TCP_CONNECT_ATTEMPT"]: "address",
        types["HOST_RESOLVER_MANAGER_JOB"]: "host",
        types["UDP_BYTES_SENT"]: "byte_count",
    }
    places = [
        f"{key} {event['params'][key]}"
        for event in log["events"]
        if (key := watched.get(event["type"])) and key in event.get("params", {})
    ]
    return [
        it for it in places if not it.startswith(("url http://127.0.0.1:", "address 127.0.0.1:"))
    ]


class PageTest(unittest.TestCase):
    browser: ClassVar[Browser]

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(chromium())
        expect.set_options(timeout=PATIENCE_MS)

    def setUp(self) -> None:
        self.page = self.enterContext(self.browser.new_context(viewport=WINDOW)).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors: list[str] = []
        self.requests: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: self.note(message.text))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def tearDown(self) -> None:
        self.assertEqual(self.errors, [])

    def note(self, message: str) -> None:
        # The page shows refusals itself. All else, a breach of its policy above all, is a fault.
        if not message.startswith("Failed to load resource"):
            self.errors.append(message)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def rows(self, name: str) -> Locator:
        return self.page.get_by_role("listbox", name=name).get_by_role("option")

    def expect_text(self, selector: str, text: str) -> None:
        expect(self.page.locator(selector)).to_contain_text(text)

    def expect_place(self, state: str) -> None:
        expect(self.page.locator("#diagram [aria-current]")).to_have_attribute("aria-label", state)

    def expect_no_markup_from_data(self) -> None:
        expect(self.page.locator("main img, aside img, dialog img")).to_have_count(0)
        self.assertNotEqual(self.page.title(), "run")
