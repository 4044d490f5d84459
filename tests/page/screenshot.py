"""Takes the picture of the page that the docs show.

Usage: python -m page.screenshot FILE
"""

import sys

from playwright.sync_api import expect

from page.browser import WINDOW, chromium
from page.lab import Lab, simulator


def stage(lab: Lab) -> None:
    """A lab in the middle of its day, with node-2 frozen as its image is written."""
    lab.rule({"node": "node-2", "step": "write_image"}, {"pause": True}, name="mid-deploy")
    lab.rule({"node": "node-5", "step": "write_image"}, {"fail": "disk full"}, times=1)
    lab.rule({"state": "cleaning"}, {"delay": "90s"}, times=3)
    lab.verb("node-2", "manage")
    lab.advance()
    lab.verb("node-2", "provide")
    for number in (0, 1, 4, 5, 8, 9, 12):
        lab.deploy(f"node-{number}")
    lab.advance()
    lab.deploy("node-2")
    lab.advance()
    lab.verb("node-4", "deleted")
    lab.verb("node-10", "manage")
    lab.deploy("node-6")
    lab.advance("1m")
    lab.deploy("node-7")


def main(path: str) -> None:
    with simulator("--nodes", "16", "--timing", "realistic") as lab, chromium() as browser:
        stage(lab)
        page = browser.new_page(viewport=WINDOW, color_scheme="dark")
        page.goto(f"{lab.url}/admin/ui#node=node-2")
        expect(page.locator("#reasons")).to_contain_text("mid-deploy")
        expect(page.locator("#server")).to_be_visible()
        page.screenshot(path=path)


if __name__ == "__main__":
    main(sys.argv[1])
