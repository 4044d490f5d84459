"""openstacksdk."""

import openstack
from openstack import exceptions

from clients.lab import (
    CHECKSUM,
    CLOUD,
    CONFIG_DRIVE,
    DRIVER_INFO,
    IMAGE,
    MACS,
    NEW_IMAGE,
    PATIENCE_SECONDS,
    SERVER,
    ClientTest,
    bios_step,
)


class Sdk(ClientTest):
    def connect(self, status_code_retries: int = 8, **config: object) -> None:
        self.start(**config)
        cloud = openstack.connect(CLOUD, baremetal_status_code_retries=status_code_retries)
        self.ironic = self.enterContext(cloud).baremetal

    def move(self, node: str, verb: str, **arguments: object) -> str:
        moved = self.ironic.set_node_provision_state(
            node, verb, wait=True, timeout=PATIENCE_SECONDS, **arguments
        )
        return str(moved.provision_state)

    def set_image(self, node: str, url: str) -> None:
        image = {"image_source": url, "image_checksum": CHECKSUM}
        patch = [{"op": "add", "path": f"/instance_info/{k}", "value": v} for k, v in image.items()]
        self.ironic.patch_node(node, patch)

    def test_a_node_goes_through_its_whole_life(self) -> None:
        # Work takes time here, so each wait has to poll.
        self.connect(timing="fast", servers=[SERVER])
        self.enroll_and_inspect()
        self.clean_and_provide()
        self.deploy_and_rebuild()
        self.look_after()

        self.assertEqual(self.move("worker", "deleted"), "available")
        self.assert_server("worker", image=None, config_drive=None, wipes=2, deploys=2)
        self.ironic.delete_node("worker", ignore_missing=False)
        self.assertIsNone(self.ironic.find_node("worker"))
        self.assertEqual(list(self.ironic.ports()), [])
        self.assertEqual(list(self.ironic.allocations()), [])
        life = ["manage", "inspect", "clean", "provide", "active", "rebuild", "service", "deleted"]
        self.assertEqual(self.sim.verbs("worker"), life)

    def enroll_and_inspect(self) -> None:
        node = self.ironic.create_node(
            name="worker", driver="redfish", driver_info=DRIVER_INFO, resource_class="large"
        )
        self.assertEqual(node.provision_state, "enroll")
        self.assertEqual(node.driver_info["redfish_password"], "******")
        self.ironic.create_port(node_id=node.id, address=MACS[0])
        self.assertEqual(self.move("worker", "manage"), "manageable")
        self.assertEqual(self.ironic.get_node("worker").power_state, "power off")

        self.assertEqual(self.move("worker", "inspect"), "manageable")
        self.assertEqual(self.ironic.get_node("worker").properties["cpu_arch"], "aarch64")
        self.assertEqual(self.ironic.get_node_inventory("worker")["inventory"]["cpu"]["count"], 48)
        self.assertCountEqual([port.address for port in self.ironic.ports(node="worker")], MACS)

    def clean_and_provide(self) -> None:
        steps = [bios_step("ProcTurboMode", "Disabled")]
        self.assertEqual(self.move("worker", "clean", clean_steps=steps), "manageable")
        settings = {setting.name: setting.value for setting in self.ironic.bios_settings("worker")}
        self.assertEqual(settings["ProcTurboMode"], "Disabled")
        self.assert_server("worker", bios=settings, wipes=0)
        self.assertEqual(self.move("worker", "provide"), "available")
        self.assert_server("worker", wipes=1)

    def deploy_and_rebuild(self) -> None:
        allocation = self.ironic.create_allocation(resource_class="large")
        allocation = self.ironic.wait_for_allocation(allocation, timeout=PATIENCE_SECONDS)
        node = self.ironic.get_node("worker")
        self.assertEqual((allocation.node_id, allocation.id), (node.id, node.instance_id))

        self.set_image("worker", IMAGE)
        self.assertTrue(self.ironic.validate_node("worker")["deploy"].result)
        with self.sim.holding("worker", "write_image", until="GET"):
            self.assertEqual(self.move("worker", "active", config_drive=CONFIG_DRIVE), "active")
        self.assert_server("worker", image=IMAGE, config_drive=CONFIG_DRIVE, booted_from="disk")

        self.set_image("worker", NEW_IMAGE)
        self.assertEqual(self.move("worker", "rebuild"), "active")
        self.assert_server("worker", image=NEW_IMAGE, wipes=1, deploys=2)

    def look_after(self) -> None:
        # Only the resource takes service steps, and it cannot wait for them by itself.
        node = self.ironic.get_node("worker")
        steps = [bios_step("ProcTurboMode", "Enabled")]
        node.set_provision_state(self.ironic, "service", service_steps=steps)
        self.ironic.wait_for_nodes_provision_state([node], "active", timeout=PATIENCE_SECONDS)
        self.assertEqual(self.sim.server("worker")["bios"]["ProcTurboMode"], "Enabled")

        for target, power in (("soft power off", "off"), ("power on", "on")):
            self.ironic.set_node_power_state("worker", target, wait=True, timeout=PATIENCE_SECONDS)
            self.assert_server("worker", power=power, image=NEW_IMAGE)
        self.ironic.set_node_boot_device("worker", "disk", persistent=True)
        self.assertEqual(self.ironic.get_node_boot_device("worker")["boot_device"], "disk")

        node = self.ironic.set_node_maintenance("worker", reason="new fans")
        self.assertEqual((node.is_maintenance, node.maintenance_reason), (True, "new fans"))
        self.assertFalse(self.ironic.unset_node_maintenance("worker").is_maintenance)

    def test_a_node_is_rescued(self) -> None:
        self.connect(profile="fake")
        self.ironic.create_node(name="lost", driver="fake-hardware", provision_state="available")
        self.move("lost", "active")
        self.assertEqual(self.move("lost", "rescue", rescue_password="sesame"), "rescue")
        self.assertEqual(self.ironic.get_node("lost").instance_info["rescue_password"], "******")
        node = self.ironic.set_node_provision_state("lost", "unrescue")
        self.ironic.wait_for_nodes_provision_state([node], "active", timeout=PATIENCE_SECONDS)
        self.assertEqual(self.sim.verbs("lost"), ["active", "rescue", "unrescue"])

    def test_lists_are_read_page_by_page(self) -> None:
        self.connect(nodes=5)
        names = [f"node-{number}" for number in range(5)]
        self.assertEqual([node.name for node in self.ironic.nodes()], names)
        self.assert_paged("/v1/nodes", pages=3)
        backwards = self.ironic.nodes(details=True, sort_key="name", sort_dir="desc")
        self.assertEqual([node.name for node in backwards], names[::-1])
        self.assertEqual(len({port.address for port in self.ironic.ports(fields=["address"])}), 5)
        self.assert_paged("/v1/ports", pages=3)

    def test_mistakes_raise_their_own_exceptions(self) -> None:
        # The client takes every 409 for a lock, and would back off for a long time.
        self.connect(nodes=1, status_code_retries=1)
        with self.assertRaisesRegex(exceptions.NotFoundException, "absent"):
            self.ironic.get_node("absent")
        with self.assertRaisesRegex(exceptions.ConflictException, "node-0"):
            self.ironic.create_node(name="node-0", driver="redfish")
        with self.assertRaisesRegex(exceptions.BadRequestException, "available"):
            self.move("node-0", "provide")
        with self.assertRaisesRegex(exceptions.ValidationException, "image_source"):
            self.ironic.validate_node("node-0")
        allocation = self.ironic.create_allocation(resource_class="unheard-of")
        with self.assertRaisesRegex(exceptions.ResourceFailure, "unheard-of"):
            self.ironic.wait_for_allocation(allocation, timeout=PATIENCE_SECONDS)

    def test_a_failed_step_ends_the_wait(self) -> None:
        self.connect(nodes=1)
        self.set_image("node-0", IMAGE)
        self.sim.rule({"step": "write_image"}, {"fail": "disk full"}, times=1)
        with self.assertRaisesRegex(exceptions.ResourceFailure, "deploy failed.*disk full"):
            self.move("node-0", "active")
        self.assert_server("node-0", image=None)
        self.assertEqual(self.move("node-0", "active"), "active")
        self.assert_server("node-0", image=IMAGE)

    def test_a_locked_node_is_tried_again(self) -> None:
        self.connect(nodes=1)
        self.set_image("node-0", IMAGE)
        with self.sim.holding("node-0", "boot_instance", until="DELETE"):
            self.ironic.set_node_provision_state("node-0", "active")
            self.ironic.unset_node_maintenance("node-0")
        statuses = [sent["status"] for sent in self.sim.requests() if sent["method"] == "DELETE"]
        self.assertEqual((statuses[0], statuses[-1]), (409, 202))
