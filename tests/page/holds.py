"""What rules keep back, as the live page shows it."""

from playwright.sync_api import expect

from page.visitor import LiveTest

POWER = "/v1/nodes/node-0/states/power"


class Holds(LiveTest):
    def test_a_held_request_is_shown_and_released_with_its_node(self) -> None:
        lab = self.start()
        self.add_rule("Pause", "on a request…")
        with lab.begin("PUT", POWER, {"target": "power on"}) as client:
            self.expect_text("#requests", f"PUT {POWER} power on")
            self.expect_text("#requests", "node-0, held by rule 1")
            self.expect_text("#reasons", f"path: /v1/nodes* — PUT {POWER} power on")
            self.button("Release").click()
            self.assertEqual(client.getresponse().status, 202)
        expect(self.page.locator("#requests")).to_be_hidden()
        expect(self.page.locator("#reasons")).to_be_empty()

    def test_requests_about_no_node_are_released_one_by_one(self) -> None:
        lab = self.start(node=None)
        lab.rule({"path": "/v1/nodes"}, {"pause": True})
        lab.rule({"path": "/v1/chassis"}, {"delay": "1h"})
        with (
            lab.begin("POST", "/v1/nodes", {"driver": "fake-hardware"}) as paused,
            lab.begin("POST", "/v1/chassis", {}) as delayed,
        ):
            self.expect_text("#requests", "delayed by rule 2")
            self.button("Release POST /v1/nodes").click()
            self.assertEqual(paused.getresponse().status, 201)
            expect(self.page.locator("#requests b")).to_have_text(["POST /v1/chassis"])
            self.button("Release POST /v1/chassis").click()
            self.assertEqual(delayed.getresponse().status, 201)

    def test_a_delay_is_named(self) -> None:
        lab = self.start()
        lab.rule({"state": "deploying"}, {"delay": "45s"}, name="slow", times=1)
        lab.deploy("node-0")
        self.expect_text("#reasons", "Delayed byrule 1 (slow): delay 45s when state: deploying")
        self.page.get_by_label("Filter the nodes").fill("delayed")
        expect(self.rows("Nodes")).to_have_text(["node-0delayeddeploying"])
        self.button("Release").click()
        expect(self.page.locator("#reasons")).to_be_empty()

    def test_the_rule_that_blocks_next_is_named(self) -> None:
        lab = self.start("--nodes", "6", "--timing", "instant", node="node-5")
        lab.rule({"state": "deploying"}, {"pause": True})
        for number in range(5):
            lab.deploy(f"node-{number}")
        self.expect_text("#now", "00:00:00.000")
        named = "rule 1: pause when state: deploying — node-0, node-1, node-2, 2 more"
        self.button("Next").click()
        self.expect_text("#toast", f"the clock has not moved.\nHeld by {named}")
        self.button("All nodes").click()
        self.expect_text("#reasons", named)
