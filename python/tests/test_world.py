"""The client against a real simulator."""

import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from openstack.connection import Connection

import pyrite_ironic
from pyrite_ironic import PyriteError, Refused, TimedOut, World
from pyrite_ironic.transport import PATIENCE, patience

IMAGE = "http://images.test/os.qcow2"
pytestmark = pytest.mark.pyrite(fleet=[{"name": "worker", "image": IMAGE}])


def deploy(world: World) -> None:
    world.ironic("PUT", "/v1/nodes/worker/states/provision", {"target": "active"})


def test_a_rule_ends_with_its_block_even_after_an_error(pyrite_sandbox: World) -> None:
    with pytest.raises(KeyError), pyrite_sandbox.fail("disk full", step="write_image") as rule:
        deploy(pyrite_sandbox)
        node = pyrite_sandbox.wait(node="worker", state="deploy failed", unlocked=True)
        assert "disk full" in node["last_error"]
        assert rule.hits == 1
        raise KeyError
    assert pyrite_sandbox.rules() == []
    rule.remove()


def test_a_node_is_resumed_while_its_rule_stays(pyrite_sandbox: World) -> None:
    with pyrite_sandbox.pause(step="write_image") as hold:
        deploy(pyrite_sandbox)
        hold.wait()
        assert pyrite_sandbox.nodes()[0]["held_by"] == [hold.id]
        seq = pyrite_sandbox.seq()
        pyrite_sandbox.resume("worker")
        pyrite_sandbox.wait(node="worker", state="active", after=seq)
    assert pyrite_sandbox.journal(after=seq)[0]["seq"] == seq + 1


def test_a_held_request_is_released(pyrite_sandbox: World) -> None:
    with ThreadPoolExecutor() as pool, pyrite_sandbox.pause(target="active") as hold:
        answer = pool.submit(deploy, pyrite_sandbox)
        hold.wait()
        [request] = pyrite_sandbox.held_requests()
        pyrite_sandbox.release(request["id"])
        answer.result()


def test_a_dropped_request_may_have_been_applied(pyrite_sandbox: World) -> None:
    pyrite_sandbox.drop(target="active", applied=True)
    with pytest.raises(PyriteError, match="got no answer"):
        deploy(pyrite_sandbox)
    pyrite_sandbox.wait(node="worker", state="active")


def test_the_sdk_asks_a_locked_node_again_and_uses_no_proxy(
    pyrite_sandbox: World, pyrite_connection: Connection, monkeypatch: pytest.MonkeyPatch
) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pyrite_sandbox.refuse(409, target="active", times=1):
            pyrite_connection.baremetal.set_node_provision_state("worker", "active")
        journal = pyrite_sandbox.journal("worker")
    assert [it["status"] for it in journal if it.get("target") == "active"] == [409, 202]


@pytest.mark.pyrite(clock="manual")
def test_the_markers_add_up_and_the_clock_obeys(pyrite_sandbox: World) -> None:
    assert pyrite_sandbox.clock()["mode"] == "manual"
    pyrite_sandbox.delay("90s", step="write_image")
    deploy(pyrite_sandbox)
    pyrite_sandbox.advance("89s")
    assert pyrite_sandbox.server("worker")["image"] is None
    pyrite_sandbox.advance("idle")
    assert pyrite_sandbox.server("worker")["image"] == IMAGE
    assert pyrite_sandbox.clock("real")["mode"] == "real"


def test_servers_settings_and_snapshots(pyrite_sandbox: World) -> None:
    before = pyrite_sandbox.snapshot()
    added = pyrite_sandbox.add_server(id="rack-1", bmc={"address": "ipmi://192.0.2.1"})
    broken = pyrite_sandbox.change_server(added["id"], bmc={"reachable": False})
    assert not broken["bmc"]["reachable"]
    assert pyrite_sandbox.configure(max_version="1.109")["max_version"] == "1.109"
    pyrite_sandbox.restart(database="lose")
    pyrite_sandbox.wait(node="worker", gone=True)
    pyrite_sandbox.restore(before)
    assert pyrite_sandbox.node("worker")["provision_state"] == "available"
    assert len(pyrite_sandbox.servers()) == 1


def test_a_refusal_has_the_simulators_sentence(pyrite_sandbox: World) -> None:
    with pytest.raises(Refused, match=r"400: .*write_image"):
        pyrite_sandbox.pause(step="write_imag")
    with pytest.raises(Refused, match=r"404: Node nobody could not be found\.$"):
        pyrite_sandbox.ironic("GET", "/v1/nodes/nobody")


def test_a_time_out_says_what_was_seen(pyrite_sandbox: World) -> None:
    with pytest.raises(TimedOut) as raised:
        pyrite_sandbox.wait(node="worker", state="active", timeout="1ms")
    assert "available" in raised.value.sentence


def test_the_client_outwaits_a_long_wait() -> None:
    assert patience("1h 2m30.5s") == PATIENCE + 3750.5
    assert patience("2days") is None


def test_a_token_reaches_sandboxes_and_they_are_removed(tmp_path: Path) -> None:
    token = tmp_path / "token"
    token.write_text("open-sesame\n")
    with pyrite_ironic.simulator(f"--admin-token-file={token}") as stranger:
        with pytest.raises(Refused, match="401"):
            stranger.nodes()
        world = World(stranger.url, token=token.read_text())
        with world.sandbox(nodes=2) as sandbox:
            assert len(sandbox.nodes()) == 2
        assert world.admin("GET", "sandboxes")["sandboxes"] == []


@pytest.mark.parametrize("url", ["127.0.0.1:6385", "http://", "http://me:secret@127.0.0.1"])
def test_a_bad_url_is_refused_and_not_repeated(url: str) -> None:
    with pytest.raises(PyriteError, match=r"^a simulator's URL looks like \S+ with no login$"):
        World(url)
