"""The live page under a hasty hand, on a slow link, and with more than fits on the screen."""

from playwright.sync_api import expect

from page.lab import simulator
from page.visitor import LiveTest, SlowLink


class Controls(LiveTest):
    def test_a_double_click_removes_one_rule(self) -> None:
        lab = self.start()
        # So many that the list keeps its height, and the next rule moves under the pointer.
        for number in range(12):
            lab.rule({"node": f"other-{number}"}, {"pause": True})
        self.button("Remove rule 1").click()
        expect(self.button("Remove rule 1")).to_have_count(0)
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)
        self.button("Remove rule 4").click()
        expect(self.button("Remove rule 4")).to_have_count(0)
        self.assertEqual(lab.rule_ids(), [2, 3, *range(5, 13)])

    def test_a_rule_is_added_once_however_often_the_button_is_pressed(self) -> None:
        lab = self.start()
        link = SlowLink(self.page, "POST", "rules")
        self.button("Pause").click()
        self.button("Add rule").dblclick()
        self.press("Enter")
        link.wait()
        link.open()
        self.expect_text("#rules", "pause")
        self.assertEqual((len(link.held), lab.rule_ids()), (1, [1]))

    def test_a_double_click_advances_the_clock_twice(self) -> None:
        self.start()
        self.button("Advance").dblclick()
        self.expect_text("#now", "00:01:00.000")

    def test_the_plug_is_never_that_of_the_node_selected_before(self) -> None:
        lab = self.start()
        for node in ("node-0", "node-1"):
            lab.send("PATCH", f"/admin/servers/{node}", {"power": "on"})
        plug = self.button("Pull the plug")
        expect(plug).to_be_enabled()
        link = SlowLink(self.page, "GET", "servers")
        self.rows("Nodes").nth(1).click()
        link.wait()
        expect(plug).to_be_disabled()
        expect(self.page.locator("#server")).to_be_empty()
        link.open()
        plug.click()
        expect(self.button("Switch on")).to_be_visible()
        servers = lab.send("GET", "/admin/servers")["servers"]
        self.assertEqual([it["node"] for it in servers if it["power"] == "on"], ["node-0"])

    def test_a_stall_is_not_live_and_the_page_catches_up_after_it(self) -> None:
        self.page.clock.install(time=0)
        lab = self.start(node=None)
        expect(self.rows("Nodes")).to_have_count(3)
        link = SlowLink(self.page, "GET", "clock", "nodes")
        link.wait()
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 6)
        self.expect_text("#link", "Waiting for the simulator")
        link.open()
        self.expect_text("#link", "live")

        lab.deploy("node-1")
        lab.advance("1ms")
        self.page.clock.run_for(2000)
        self.expect_text("#nodes", "node-1deploying")
        self.expect_text("#now", "00:00:00.001")

    def test_it_is_not_live_while_the_list_alone_hangs(self) -> None:
        self.page.clock.install()
        self.start()
        self.expect_text("#link", "live")
        link = SlowLink(self.page, "GET", "nodes")
        link.wait()
        self.page.clock.fast_forward(4000)
        self.button("Advance").click()
        self.expect_text("#now", "00:00:30.000")
        self.expect_text("#link", "Waiting for the simulator")
        link.open()
        self.expect_text("#link", "live")

    def test_the_dialog_keeps_what_was_typed(self) -> None:
        lab = self.start()
        self.button("Fail").click()
        self.field("Error").fill("disk full")
        when = self.page.get_by_label("When")
        when.select_option("in a step…")
        self.field("Step").fill("erase_devices")
        when.select_option("on a request…")
        expect(self.field("Error")).to_be_hidden()
        when.select_option("in a step…")
        self.button("Add rule").click()
        self.expect_text("#rules", "fail")
        [rule] = lab.send("GET", "/admin/rules")["rules"]
        self.assertEqual(rule["when"], {"node": "node-0", "step": "erase_devices"})
        self.assertEqual(rule["then"], {"fail": "disk full"})

    def test_the_dialog_offers_the_steps_and_refuses_in_its_own_terms(self) -> None:
        lab = self.start()
        self.button("Delay").click()
        self.page.get_by_label("When").select_option("in a step…")
        steps = lab.send("GET", "/admin/steps")["steps"]
        self.assertIn("deploy.write_image", steps)
        expect(self.page.locator("#steps option")).to_have_text(steps)
        self.assertEqual(self.field("Step").evaluate("field => field.list.id"), "steps")

        error = self.page.locator("#rule-error")
        self.field("Step").fill("write")
        self.button("Add rule").click()
        expect(error).to_have_text('Step: no step is called "write"; choose one from the list')
        self.field("Step").fill("write_image")
        self.field("By").fill("30")
        self.button("Add rule").click()
        expect(error).to_have_text('By: "30" is not a duration; write it like 250ms, 2s or 5m')
        expect(self.field("By")).to_be_focused()

    def test_the_keys_work_after_a_clock_mode_is_chosen(self) -> None:
        lab = self.start("--nodes", "1")
        lab.rule({"state": "deploying"}, {"pause": True}, times=1)
        lab.deploy("node-0")
        self.expect_text("#reasons", "Held by")
        mode = self.page.get_by_label("Clock mode")
        mode.focus()
        mode.select_option("manual")
        self.press("a")
        self.expect_text("#now", "00:00:30.000")
        self.press("r")
        expect(self.page.locator("#reasons")).to_be_empty()
        self.assertEqual(lab.send("GET", "/admin/clock")["mode"], "manual")

    def test_a_filtered_list_starts_at_its_top(self) -> None:
        self.start("--nodes", "300", node="node-299")
        expect(self.rows("Nodes").last).to_contain_text("node-299")
        self.page.get_by_label("Filter the nodes").fill("node-1")
        expect(self.rows("Nodes").first).to_have_text("node-1available")
        expect(self.rows("Nodes").first).to_be_in_viewport()

    def test_a_new_rule_is_in_sight(self) -> None:
        lab = self.start()
        for number in range(20):
            lab.rule({"node": f"other-{number}"}, {"pause": True})
        self.add_rule("Pause", "in deploying")
        expect(self.button("Remove rule 21")).to_be_in_viewport(ratio=1)

    def test_an_entry_stays_in_sight_above_its_details(self) -> None:
        lab = self.start()
        lab.deploy("node-0")
        lab.advance()
        self.expect_place("active")
        self.expect_text("#moments", "stateactive")
        self.rows("Timeline").last.click()
        expect(self.page.locator("#moment")).to_be_visible()
        expect(self.page.locator("#moments [aria-selected=true]")).to_be_in_viewport(ratio=0.9)

    def test_the_timeline_tells_of_the_bmc_and_of_maintenance(self) -> None:
        lab = self.start()
        self.button("Break the BMC").click()
        self.button("Mend the BMC").click()
        self.expect_text("#moments", "BMC mended")
        lab.send("PUT", "/v1/nodes/node-0/maintenance", {"reason": "new fan"})
        lab.send("DELETE", "/v1/nodes/node-0/maintenance")
        told = self.rows("Timeline").filter(has_not_text="request").locator(".what")
        expect(told).to_contain_text(
            ["BMC broken", "BMC mended", "maintenance begins: new fan", "maintenance ends"]
        )

    def test_the_timeline_tells_which_conductor_has_gone(self) -> None:
        lab = self.start(node=None)
        for restart in ({}, {"for_good": True}):
            lab.send("POST", "/admin/restart", {"conductor": "conductor.test", **restart})
        expect(self.page.locator("#moments .what")).to_contain_text(
            ["conductor conductor.test restarts", "conductor conductor.test is lost"]
        )

    def test_back_returns_to_the_selection_before(self) -> None:
        self.start("--nodes", "4", node=None)
        self.rows("Nodes").first.click()
        self.press("j", "j", "j")
        self.expect_text("#subject", "node-3")
        for subject in ("node-0", "All nodes"):
            self.page.go_back()
            self.expect_text("#subject", subject)
        self.page.go_forward()
        self.expect_text("#subject", "node-0")

    def test_the_address_may_end_in_a_slash(self) -> None:
        lab = self.enterContext(simulator("--nodes", "1"))
        lab.send("PUT", "/admin/sandboxes/one", {"nodes": 2})
        for base, count in [(lab.url, 1), (f"{lab.url}/sandboxes/one", 2)]:
            self.page.goto(f"{base}/admin/ui/#node=node-0")
            expect(self.page).to_have_url(f"{base}/admin/ui#node=node-0")
            expect(self.rows("Nodes")).to_have_count(count)
