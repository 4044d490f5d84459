"""A client that plays the agent. Every address is loopback, and no heartbeat makes Ironic call."""

from collections.abc import Iterator

from rig.differential.stories import machine
from rig.differential.story import (
    LATEST,
    Heard,
    Hold,
    Json,
    Request,
    Steps,
    Story,
    Until,
    add,
    enroll,
    get,
    given,
    patch,
    post,
    put,
    uid,
    verb,
)

NODE = "/v1/nodes/n1"
LOOKUP = f"/v1/lookup?node_uuid={uid(1)}"
TOKEN = {"token": "config/agent_token"}
NOWHERE = "https://127.0.0.1:0"
ETH0 = {"name": "eth0", "mac_address": "<mac>"}
INVENTORY = {
    "interfaces": [ETH0],
    "boot": {"pxe_interface": "<mac>"},
    "cpu": {"architecture": "aarch64", "count": 4},
}
# Descriptions, capabilities, an address, then 802.1's VLANs and 802.3's link, aggregation and MTU.
LLDP = (
    *([kind, text.hex()] for kind, text in ((4, b"uplink"), (6, b"A switch"))),
    [7, "00140004"],
    [8, "0501c0000201020000000100"],
    *([127, f"0080c2{rest}"] for rest in ("010064", "0206000a", "03006404" + b"data".hex())),
    *([127, f"00120f{rest}"] for rest in ("01036c01001e", "030300000007", "0423f0")),
)


def mac(number: int) -> str:
    return f"0a:00:00:00:ff:{number:02x}"


def beat(node: str = "n1", at: int = LATEST, **fields: Json) -> Request:
    """A field that is `...` is left out."""
    body = {"callback_url": NOWHERE, "agent_token": "<token>", "agent_version": "1"} | fields
    return post(f"/v1/heartbeat/{node}", {k: v for k, v in body.items() if v is not ...}, at=at)


def hand_in(query: str = "", at: int | None = LATEST, data: Json = None, **parts: Json) -> Request:
    body = {"inventory": INVENTORY | parts, **(data or {})}
    return post(f"/v1/continue_inspection{query}", body, at=at)


def two_nodes() -> Steps:
    secrets = {"image_url": "x", "configdrive": "y", "root_password": "z"}
    yield enroll(1, driver_info={"fast_track": True}, instance_info=secrets)
    yield enroll(2)
    for number in (1, 2):
        yield post("/v1/ports", {"node_uuid": uid(number), "address": mac(number)})


def lookups() -> Steps:
    yield from given(two_nodes())
    for at in (21, 22, 61, 62, 62, 61):
        yield get(LOOKUP, at=at)
        yield get(NODE)
    lists = ("", "x", mac(1), mac(1).upper(), f"x, {mac(1)},{mac(3)}", f"{mac(1)},{mac(2)}", mac(2))
    for query in (
        *(f"addresses={each.replace(' ', '%20')}" for each in lists),
        f"addresses={mac(3)}&addresses={mac(1)}",
        f"addresses={mac(2)}&node_uuid={uid(1)}",
        f"addresses={mac(1)}&node_uuid={uid(3)}",
        *(f"node_uuid={each}" for each in ("", "n1", uid(1).upper(), uid(2))),
        "other=1",
        "",
    ):
        yield get(f"/v1/lookup?{query}")
    for query in ("", "node_uuid=n1", "other=1"):
        yield get(f"/v1/lookup?{query}", at=21)
    switches: tuple[Json, ...] = (False, "YES", "maybe", 1, 2, None, [], "")
    for value in switches:
        yield patch(NODE, [add("/driver_info/fast_track", value)])
        yield get(LOOKUP)
    yield patch(NODE, [add("/driver_info/fast_track", True)])
    for target in ("manage", "inspect", "provide", "active", "deleted"):
        yield verb("n1", target)
        yield get(LOOKUP)
    yield get(f"{NODE}/inventory")


def heartbeats() -> Steps:
    yield from given(two_nodes())
    yield beat(agent_token="none yet")
    yield get(LOOKUP, keep=TOKEN)
    yield beat()
    yield get(NODE)
    for node in (uid(1), "n2", "n3", "a%20b", "n1.json"):
        yield beat(node)
    urls = ("", "<ironic>", "HTTPS://127.0.0.1:0", "xhttp:", "ftp://127.0.0.1", "x", "https://[::1")
    values: dict[str, tuple[Json, ...]] = {
        "callback_url": (*urls, f" {NOWHERE}"),
        "agent_token": ("", "wrong", "******"),
        "agent_version": ("",),
        "agent_status": ("", "start", "end", "error", "other"),
        "agent_status_message": ("", "hello"),
        # Ironic would write a certificate to its disk.
        "agent_verify_ca": ("",),
        "other": ("x",),
    }
    for name, own in values.items():
        for value in (*own, None, 5, ...):
            yield beat("n1", LATEST, **{name: value})
    yield beat(agent_version=..., agent_status="start")
    for name, value, since in (
        ("agent_version", "1", 36),
        ("agent_version", "", 36),
        ("agent_verify_ca", "", 68),
        ("agent_status", "end", 72),
        ("agent_status_message", "hello", 72),
        ("callback_url", ..., 22),
        ("agent_token", 5, 22),
        ("agent_version", ..., 22),
    ):
        for node in ("n1", "n3"):
            yield beat(node, since - 1, **{name: value})
            yield beat(node, since, **{name: value})
    yield post(f"/v1/heartbeat/n1?callback_url={NOWHERE}&agent_token=<token>&agent_version=1")


def unexpected_inventories() -> Steps:
    yield from given(two_nodes())
    nic = {"mac_address": mac(1)}
    for at in (None, 1, 2, 83, 84):
        yield hand_in(at=at, interfaces=[nic])
        yield hand_in(at=at, interfaces=[{"mac_address": "x"}])
        yield hand_in(at=at, interfaces=[])
        yield hand_in(f"?node_uuid={uid(1)}", at=at, interfaces=[{"mac_address": "x"}])
        yield hand_in("?node_uuid=n1", at=at, interfaces=[nic])
    for bmc in ("", "127.0.0.1", None, 5):
        yield hand_in(interfaces=[{"mac_address": ""}], bmc_address=bmc)
    bodies: tuple[Json, ...] = (None, {}, [], 5, {"inventory": 5}, {"inventory": {}}, b"{")
    for body in bodies:
        yield post("/v1/continue_inspection", body)
        yield post("/v1/continue_inspection", body, at=83)
    yield hand_in("?other=1", interfaces=[nic])
    yield hand_in(data={"node_uuid": 5}, interfaces=[nic])
    yield hand_in("?node_uuid=n1", data={"node_uuid": 5}, interfaces=[nic])


def outcome() -> Steps:
    yield get(NODE)
    yield get(f"{NODE}/ports/detail?sort_key=address")
    yield get(f"{NODE}/inventory")


def waiting(**fields: Json) -> Steps:
    yield from given(machine.manageable(**fields))
    yield Hold("boot")
    yield verb("n1", "inspect")
    yield Until("n1", "inspect wait")


def whole_inspection(fast_track: bool, **fields: Json) -> Steps:
    def heard(status: str) -> Steps:
        return [Heard("n1", status)] if fast_track else []

    yield from waiting(driver_info=machine.DRIVER_INFO | {"fast_track": fast_track}, **fields)
    yield enroll(3, inspect_interface="fake", deploy_interface="fake")
    yield post("/v1/ports", {"node_uuid": uid(3), "address": mac(3)})
    yield hand_in(f"?node_uuid={uid(3)}")
    yield hand_in(interfaces=[ETH0, {"mac_address": mac(3)}])
    yield hand_in(interfaces=[{"mac_address": mac(4)}], bmc_address="127.0.0.1")
    yield get("/v1/lookup?addresses=<mac>", keep=TOKEN)
    yield beat(callback_url="<files>/agent", agent_status="start", agent_status_message="hello")
    yield from heard("start")
    yield get(NODE)
    yield beat()
    yield hand_in(data={"logs": "", "kept": {"password": "shown"}})
    yield from outcome()
    yield hand_in()
    yield beat(callback_url="<files>/agent", agent_version=..., agent_status="end")
    yield from heard("end")
    yield get(NODE)
    yield put(f"{NODE}/states/power", {"target": "power off"})
    yield beat(callback_url="<files>/agent")
    yield verb("n1", "inspect")
    yield hand_in(at=None)
    yield get(NODE)
    yield verb("n1", "inspect")
    yield hand_in(data={"error": "no disk"})
    yield from outcome()
    yield verb("n1", "inspect")
    yield verb("n1", "abort")
    yield get(NODE)


def hooks() -> Steps:
    def nic(number: int, **fields: Json) -> Json:
        return {"name": f"eth{number}", "mac_address": mac(number)} | fields

    yield from waiting()
    many = [
        nic(1, client_id="ff:01", ipv6_address="::1%eth1", ipv4_address="unknown"),
        nic(2, mac_address=mac(2).upper()),
        ETH0,
        nic(3, name="lo"),
        nic(4, ipv4_address="127.0.0.2"),
        nic(5, name=""),
        nic(6, mac_address="short"),
        nic(7, name=7),
        nic(8, name="eth0"),
    ]
    inventories: tuple[Json, ...] = (
        {"interfaces": many, "boot": {"pxe_interface": f"01-{mac(2).replace(':', '-').upper()}"}},
        {"interfaces": [ETH0, nic(1, client_id="ff:02"), nic(2, name="lo")], "boot": {}},
        {"interfaces": [nic(9)], "cpu": {}},
        {"cpu": {"architecture": None}},
        {"interfaces": [nic(3, name="lo")]},
        {"interfaces": [nic(3, name=None)]},
        {"interfaces": [nic(3, ipv6_address=5)]},
        {"boot": None},
        {"cpu": "fast"},
    )
    for parts in inventories:
        yield hand_in(f"?node_uuid={uid(1)}", **parts)
        yield from outcome()
        yield verb("n1", "inspect")


def switches() -> Steps:
    def heard(*tlvs: Json) -> Request:
        return hand_in(f"?node_uuid={uid(1)}", interfaces=[ETH0 | {"lldp": tlvs}])

    chassis, port, name = [1, "04112233aabbcc"], [2, "05" + b"Ethernet1/7".hex()], [5, b"tor".hex()]
    yield from waiting()
    for inventory in (
        heard(chassis, port, name, *LLDP),
        heard([1, "07" + b"by-name".hex()], [2, "03112233aabbdd"], [99, "00"], [127, "0080c2"]),
        hand_in(data={"lldp_raw": {"eth0": [chassis, [2, "07" + b"other".hex()]]}}),
        heard(chassis, [2, "not hex"]),
    ):
        yield inventory
        yield from outcome()
        yield verb("n1", "inspect")


def by_bmc() -> Steps:
    yield from given(machine.manageable(inspect_interface="redfish", properties={}))
    yield post("/v1/ports", {"node_uuid": uid(1), "address": mac(1)})
    yield verb("n1", "inspect")
    yield from outcome()
    actions = [
        {"op": "set-attribute", "args": ["/properties/lost", 1]},
        {"op": "set-attribute", "args": ["/extra/kept", "{plugin_data[macs][0]}"]},
        {"op": "set-plugin-data", "args": ["lost", 1]},
    ]
    yield post("/v1/inspection_rules", {"conditions": [], "actions": actions})
    for capabilities in ("a:b", "boot_mode:bios", "malformed", {"a": "b"}):
        yield patch(NODE, [add("/properties/capabilities", capabilities)])
        yield verb("n1", "inspect")
        yield get(NODE)
    yield get(f"{NODE}/inventory")


def ports_from_bmc() -> Steps:
    yield enroll(1, driver="redfish", driver_info=machine.DRIVER_INFO, boot_interface="ipxe")
    yield verb("n1", "manage")
    yield Hold("boot")
    yield verb("n1", "inspect")
    yield from outcome()


def stories() -> Iterator[Story]:
    yield Story("lookups", lookups())
    yield Story("heartbeats", heartbeats())
    yield Story("unexpected-inventories", unexpected_inventories())
    yield Story("inspection", whole_inspection(True), "metal3")
    media = whole_inspection(True, boot_interface="redfish-virtual-media")
    yield Story("inspection-by-media", media, "metal3", sample=False)
    slow = whole_inspection(False, boot_interface="redfish-virtual-media")
    yield Story("inspection-off-the-fast-track", slow, "metal3", sample=False)
    yield Story("switches", switches(), "metal3")
    yield Story("hooks", hooks(), "metal3", sample=False)
    yield Story("by-bmc", by_bmc(), "metal3", sample=False)
    yield Story("ports-from-bmc", ports_from_bmc(), "metal3", sample=False)
