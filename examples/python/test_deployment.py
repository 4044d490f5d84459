import pytest
from pyrite_ironic import World

IMAGE = "http://images.test/os.qcow2"


@pytest.mark.pyrite(fleet=[{"name": "worker", "image": IMAGE}])
def test_a_frozen_deployment_goes_on_once_it_is_released(pyrite_sandbox: World) -> None:
    with pyrite_sandbox.pause(step="write_image") as hold:
        pyrite_sandbox.ironic("PUT", "/v1/nodes/worker/states/provision", {"target": "active"})
        hold.wait()
        assert pyrite_sandbox.server("worker")["image"] is None
    pyrite_sandbox.wait(node="worker", state="active")
    assert pyrite_sandbox.server("worker")["image"] == IMAGE
