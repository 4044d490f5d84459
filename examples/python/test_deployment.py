"""Tests of code that deploys with openstacksdk. Each has a `node-0` of its own."""

from conftest import World
from openstack.connection import Connection

IMAGE = "http://images.test/os.qcow2"


def deploy(cloud: Connection, node: str) -> None:
    """Stands for the code under test, which knows nothing of the simulator."""
    image = {"image_source": IMAGE, "image_checksum": "http://images.test/os.sha256"}
    cloud.baremetal.update_node(node, instance_info=image)
    cloud.baremetal.set_node_provision_state(node, "active")


def test_a_paused_deployment_goes_on_once_it_is_released(sandbox: World, cloud: Connection) -> None:
    hold = {"name": "hold", "when": {"step": "write_image"}, "then": {"pause": True}}
    sandbox.admin("POST", "rules", hold)

    deploy(cloud, "node-0")
    sandbox.admin("GET", "wait", rule="hold")
    assert cloud.baremetal.get_node("node-0").provision_state == "wait call-back"

    sandbox.admin("DELETE", "rules/hold")
    sandbox.admin("GET", "wait", node="node-0", state="active")
    [server] = sandbox.admin("GET", "servers", node="node-0")["servers"]
    assert (server["image"], server["power"]) == (IMAGE, "on")


def test_a_full_disk_fails_the_deployment(sandbox: World, cloud: Connection) -> None:
    sandbox.admin("POST", "rules", {"when": {"step": "write_image"}, "then": {"fail": "disk full"}})

    deploy(cloud, "node-0")
    node = cloud.baremetal.get_node("node-0")
    assert node.provision_state == "deploy failed"
    assert "disk full" in node.last_error


def test_a_locked_node_is_asked_again(sandbox: World, cloud: Connection) -> None:
    conflict = {"when": {"target": "active"}, "then": {"status": 409}, "times": 1}
    sandbox.admin("POST", "rules", conflict)

    deploy(cloud, "node-0")
    journal = sandbox.admin("GET", "journal", node="node-0")["entries"]
    assert [entry["status"] for entry in journal if entry.get("target") == "active"] == [409, 202]


def test_an_agent_that_never_boots_times_out(sandbox: World, cloud: Connection) -> None:
    sandbox.admin("PATCH", "config", {"durations": {"agent_boot": "24h"}})

    deploy(cloud, "node-0")
    sandbox.admin("POST", "clock/advance", {"by": "1h"})
    assert cloud.baremetal.get_node("node-0").provision_state == "wait call-back"

    # Metal3's Ironic waits 80 minutes.
    sandbox.admin("POST", "clock/advance", {"by": "1h"})
    assert cloud.baremetal.get_node("node-0").provision_state == "deploy failed"
