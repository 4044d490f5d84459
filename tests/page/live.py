"""The page at /admin/ui."""

import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

from page.browser import HOSTILE
from page.lab import simulator
from page.visitor import LiveTest


class LivePage(LiveTest):
    def test_a_node_is_frozen_in_mid_deployment_and_released(self) -> None:
        lab = self.start(node=None)
        self.rows("Nodes").filter(has_text="node-1").click()
        self.expect_place("available")
        self.add_rule("Pause", "in a step…", Step="write_image")
        lab.deploy("node-1")
        self.button("Idle").click()

        self.expect_text("#reasons", "rule 1: pause when node: node-1, step: write_image")
        self.expect_place("wait call-back")
        expect(self.rows("Nodes")).to_have_text(
            ["node-0available", "node-1heldwait call-back", "node-2available"]
        )
        self.expect_text("#rules", "1/1 hit")
        self.expect_text("#server", "on, from agent")
        self.expect_text("#exits", "abort → deploy failed")
        expect(self.page.locator(".taken[data-from=available]")).to_have_attribute(
            "data-to", "deploying"
        )

        self.button("Release").click()
        expect(self.page.locator("#reasons")).to_be_empty()
        self.button("Idle").click()
        self.expect_place("active")
        self.expect_text("#server", "http://images.test/os.qcow2")
        self.button("Remove rule 1").click()
        expect(self.page.locator("#rules")).to_be_empty()
        self.assertEqual(lab.send("GET", "/admin/rules"), {"rules": []})

    def test_a_delay_ends_when_the_clock_has_been_advanced_past_it(self) -> None:
        lab = self.start("--nodes", "1", "--timing", "instant")
        self.add_rule("Delay", "in deploying", By="45s")
        lab.deploy("node-0")
        self.button("Advance").click()
        self.expect_text("#now", "00:00:30.000")
        self.expect_place("deploying")
        self.button("Next").click()
        self.expect_text("#now", "00:00:45.000")
        self.expect_place("active")

        self.page.get_by_label("Clock mode").select_option("real")
        expect(self.button("Advance")).to_be_disabled()
        self.assertEqual(lab.send("GET", "/admin/clock")["mode"], "real")

    def test_an_error_text_stays_text(self) -> None:
        lab = self.start()
        self.add_rule("Fail", "in wait call-back", Error=HOSTILE)
        lab.rule({"node": HOSTILE}, {"pause": True}, name=HOSTILE)
        lab.deploy("node-0")
        lab.advance()
        server = lab.send("GET", "/admin/servers?node=node-0")["servers"][0]["id"]
        lab.send("PATCH", f"/admin/servers/{server}", {"image": HOSTILE})
        self.expect_place("deploy failed")
        for part in ("#reasons", "#rules", "#server", "#moments"):
            self.expect_text(part, HOSTILE)
        self.expect_no_markup_from_data()

        self.visit(lab, "<img src=x>")
        self.expect_text("#subject", "<img src=x>no such node")
        self.expect_no_markup_from_data()

    def test_a_refusal_is_shown_and_changes_nothing(self) -> None:
        lab = self.start()
        self.button("Delay").click()
        self.page.get_by_role("textbox", name="By", exact=True).fill("soon")
        self.press("Enter")
        self.expect_text("#rule-error", "is not a duration")
        self.button("Cancel").click()
        self.page.get_by_label("Advance by").fill("far")
        self.press("Enter")
        self.expect_text("#toast", '"far" is not a duration')
        self.assertEqual(lab.send("GET", "/admin/rules"), {"rules": []})

    def test_requests_are_failed_and_a_server_is_broken(self) -> None:
        lab = self.start(node=None)
        self.add_rule("Fail", "on a request…", Path="/v1/ports*")
        [rule] = lab.send("GET", "/admin/rules")["rules"]
        self.assertEqual((rule["when"], rule["then"]), ({"path": "/v1/ports*"}, {"status": 503}))

        self.rows("Nodes").first.click()
        self.button("Switch on").click()
        self.button("Break the BMC").click()
        self.expect_text("#server", "unreachable")
        [server] = lab.send("GET", "/admin/servers?node=node-0")["servers"]
        self.assertEqual((server["power"], server["bmc"]["reachable"]), ("on", False))

    def test_the_keyboard_is_enough(self) -> None:
        lab = self.start(node=None)
        expect(self.rows("Nodes")).to_have_count(3)
        self.press("/", "e", "-", "2")
        expect(self.rows("Nodes")).to_have_count(1)
        self.press("Enter", "p", "Enter")
        self.expect_text("#rules", "node: node-2")
        lab.deploy("node-2")
        self.expect_text("#reasons", "Held by")
        self.press("r")
        expect(self.page.locator("#reasons")).to_be_empty()
        self.press("i")
        self.expect_place("active")

        # The diagram goes back in time with the timeline, and forward again with Escape.
        self.press("l", "Home")
        self.expect_place("available")
        self.press("ArrowDown")
        self.expect_text("#moment", '"target": "active"')
        self.press("Escape")
        self.expect_place("active")

        self.press("Shift+Tab", "Shift+Tab", "ArrowDown", "ArrowRight")
        self.expect_text("#exits", "From manageable:")
        self.press("Enter")
        expect(self.rows("Nodes")).to_have_count(0)
        self.press("Escape")
        self.expect_text("#subject", "All nodes")
        self.press("?")
        self.expect_text("#keys", "Release the node")

    def test_the_timeline_outlives_its_node_and_starts_over_after_a_reset(self) -> None:
        lab = self.start("--nodes", "1", "--timing", "instant")
        lab.send("GET", "/v1/nodes/node-0")
        lab.verb("node-0", "manage")
        lab.send("DELETE", "/v1/nodes/node-0")
        self.expect_text("#subject", "no such node")
        expect(self.page.locator("#ribbon .band")).to_have_text(["available", "manageable", "gone"])
        expect(self.page.locator("#moments")).not_to_contain_text("GET")
        self.page.get_by_label("Show reads").check()
        self.expect_text("#moments", "GET /v1/nodes/node-0 → 200")

        lab.send("POST", "/admin/reset")
        lab.deploy("node-0")
        self.expect_place("active")
        expect(self.page.locator("#ribbon")).not_to_contain_text("manageable")

        lab.process.kill()
        self.expect_text("#link", "does not answer")

    def test_the_diagram_has_every_transition_of_the_docs(self) -> None:
        self.start()
        self.expect_place("available")
        docs = Path(__file__).parents[2].joinpath("docs/reference/operations.md").read_text()
        drawn = self.page.locator(".arrow").evaluate_all(
            "arrows => arrows.map(({dataset}) => [dataset.from, dataset.to])"
        )
        self.assertEqual(set(map(tuple, drawn)), set(re.findall(r"\[(.+)\] -->.*\[(.+)\]", docs)))

    def test_the_theme_follows_the_system_until_one_is_chosen(self) -> None:
        self.start()
        body, light, dark = self.page.locator("body"), "rgb(246, 245, 241)", "rgb(17, 17, 19)"
        expect(body).to_have_css("background-color", light)
        self.page.emulate_media(color_scheme="dark")
        expect(body).to_have_css("background-color", dark)
        self.button("Theme").click()
        self.page.reload()
        expect(body).to_have_css("background-color", light)

    def test_the_policy_admits_no_other_script(self) -> None:
        lab = self.enterContext(simulator())
        policy = self.page.goto(f"{lab.url}/admin/ui").headers["content-security-policy"]
        self.assertRegex(policy, "^default-src 'none';.*frame-ancestors 'none'")
        self.assertNotIn("unsafe", policy)
        self.expect_text("#link", "live")
        self.assertEqual(self.errors, [])
        add = (
            "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
        )
        with self.page.expect_console_message():
            self.assertEqual(self.page.evaluate(add), "TypeError")
        self.errors.clear()

    def test_a_page_on_another_origin_cannot_drive_it(self) -> None:
        lab, other = self.enterContext(simulator("--nodes", "1")), self.enterContext(simulator())
        # This mode needs no consent of the server, so the browser does send the request.
        post = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).then(() => 0)"
        rule = '{"when": {"node": "node-0"}, "then": {"pause": true}}'
        for origin, status, rules in [(other, 403, 0), (lab, 201, 1)]:
            self.page.goto(f"{origin.url}/healthz")
            with self.page.expect_response(f"{lab.url}/admin/rules") as reply:
                self.page.evaluate(post, [f"{lab.url}/admin/rules", rule])
            self.assertEqual(reply.value.status, status)
            self.assertEqual(len(lab.send("GET", "/admin/rules")["rules"]), rules)

    def test_a_sandbox_has_its_own_page(self) -> None:
        lab = self.enterContext(simulator("--nodes", "1"))
        lab.send("PUT", "/admin/sandboxes/one", {"nodes": 2, "clock": "manual"})
        sandbox = replace(lab, url=f"{lab.url}/sandboxes/one")
        self.visit(sandbox, "node-1")
        expect(self.rows("Nodes")).to_have_count(2)
        self.expect_text("#where", "sandbox one")
        self.add_rule("Pause", "in deploying")
        self.assertEqual(len(sandbox.send("GET", "/admin/rules")["rules"]), 1)
        self.assertEqual([it for it in self.requests if not it.startswith(sandbox.url)], [])

    def test_it_asks_for_the_token(self) -> None:
        file = Path(self.enterContext(tempfile.TemporaryDirectory()), "token")
        file.write_text("open-sesame-0123456789\n")
        self.start("--nodes", "2", "--admin-token-file", str(file))
        field = self.page.locator("#token")
        field.fill("wrong")
        self.press("Enter")
        self.expect_text("#token-error", "refused")
        field.fill(file.read_text().strip())
        self.press("Enter")
        expect(self.rows("Nodes")).to_have_count(2)
        self.page.reload()
        expect(self.rows("Nodes")).to_have_count(2)
        self.assertEqual([it for it in self.requests if "sesame" in it], [])

    def test_ten_thousand_nodes_make_no_more_elements_than_a_screenful(self) -> None:
        lab = self.start("--nodes", "10000", node=None)
        self.expect_text("#node-count", "10,000")
        self.page.get_by_role("listbox", name="Nodes").press("End")
        self.expect_text("#subject", "node-9999")
        lab.deploy("node-9999")
        expect(self.rows("Nodes").last).to_have_text("node-9999deploying")
        self.assertLess(self.rows("Nodes").count(), 50)
        self.assertLess(self.page.locator("*").count(), 1000)

        took = self.page.locator("#filter").evaluate(
            """field => Math.min(...["node", "node-", "node-9", "node-99"].map(text => {
                const began = performance.now();
                field.value = text;
                field.dispatchEvent(new Event("input"));
                document.body.getBoundingClientRect();
                return performance.now() - began;
            }))"""
        )
        self.expect_text("#node-count", "111 of 10,000")
        print(f"a keystroke filters 10,000 nodes in {took:.0f} ms", file=sys.stderr)
        self.assertLess(took, 250)
