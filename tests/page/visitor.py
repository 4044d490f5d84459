"""What a visitor of the live page does, and a link that holds the page's requests back."""

import re
import time

from playwright.sync_api import Locator, Page, Route, expect

from page.browser import PATIENCE_MS, PageTest
from page.lab import Lab, simulator


class SlowLink:
    """Holds the page's requests of one method for these routes, until it is opened."""

    def __init__(self, page: Page, method: str, *routes: str) -> None:
        self.page, self.method, self.routes = page, method, routes
        self.held: list[Route] = []
        self.is_open = False
        page.route(re.compile(f"/admin/({'|'.join(routes)})"), self.take)

    def take(self, route: Route) -> None:
        if self.is_open or route.request.method != self.method:
            route.fallback()
        else:
            self.held.append(route)

    def wait(self) -> None:
        """Until it holds a request for each route."""
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while len(self.held) < len(self.routes):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the page has not asked for each of {self.routes}")
            # Playwright runs handlers only during a call.
            self.page.evaluate("0")

    def open(self) -> None:
        self.is_open = True
        for route in self.held:
            route.fallback()


class LiveTest(PageTest):
    def start(self, *flags: str, node: str | None = "node-0") -> Lab:
        lab = self.enterContext(simulator(*(flags or ("--nodes", "3"))))
        self.visit(lab, node)
        return lab

    def visit(self, lab: Lab, node: str | None) -> None:
        self.page.goto(f"{lab.url}/admin/ui" + (f"#node={node}" if node else ""))

    def field(self, label: str) -> Locator:
        return self.page.get_by_role("dialog").get_by_label(label, exact=True)

    def add_rule(self, effect: str, when: str, **fields: str) -> None:
        self.button(effect).click()
        self.page.get_by_label("When").select_option(when)
        for label, text in fields.items():
            self.field(label).fill(text)
        self.button("Add rule").click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)
