"""What the generic stories need to know about each kind of record."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rig.differential.stories import values as v
from rig.differential.stories.lab import ACTION, RULE_BODY, STEP, mac
from rig.differential.stories.values import Field
from rig.differential.story import Json, Request, enroll, post, put, uid

CHASSIS, PORTGROUP, FOREIGN_PORTGROUP = uid(3), uid(4), uid(5)
OWNERS = (enroll(1), enroll(2))
# A volume's records can change only while their node is off.
POWER_OFF = tuple(put(f"/v1/nodes/n{n}/states/power", {"target": "power off"}) for n in (1, 2))
OWNED = {"node_uuid": uid(1)}
PORTGROUP_PAIR = (
    post("/v1/portgroups", {"uuid": PORTGROUP, "name": "group", **OWNED}),
    post("/v1/portgroups", {"uuid": FOREIGN_PORTGROUP, "node_uuid": uid(2)}),
)


@dataclass(frozen=True)
class Resource:
    path: str
    since: int
    # The least that makes record N, apart from its UUID.
    least: Callable[[int], Json]
    fields: Mapping[str, Field]
    # Fields that no client sets, with their versions.
    shown: Mapping[str, int]
    setup: tuple[Request, ...] = ()

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def body(self, number: int) -> Json:
        return {"uuid": uid(number), **self.least(number)}

    def at(self, number: int) -> str:
        return f"{self.path}/{uid(number)}"


def all_since(version: int, names: str) -> dict[str, int]:
    return dict.fromkeys(names.split(), version)


STAMPS = all_since(1, "id created_at updated_at links version colour")
INTERFACES = {
    **all_since(31, "boot console deploy inspect management power raid vendor"),
    **{"storage": 33, "rescue": 38, "bios": 40, "firmware": 86},
}
LINK = {"id": "a", "type": "phy", "ethernet_mac_address": mac(1)}
NETWORK = {"id": "n", "type": "ipv4_dhcp", "link": "a", "network_id": "x"}
NETWORK_DATA: Json = {"links": [LINK], "networks": [NETWORK], "services": []}
BAD_NETWORK_DATA: tuple[Json, ...] = (
    {"links": []},
    NETWORK_DATA | {"colour": 1},
    NETWORK_DATA | {"links": [LINK | {"type": "rope"}]},
    NETWORK_DATA | {"links": [LINK | {"ethernet_mac_address": "x"}]},
    NETWORK_DATA | {"networks": [NETWORK | {"type": "ipv4"}]},
    NETWORK_DATA | {"services": [{"type": "dns", "address": "x"}]},
)
CAPABILITIES = ("boot_mode:bios,a:b", "no colon", {"boot_mode": "uefi"}, 5)

NODES = Resource(
    "/v1/nodes",
    1,
    lambda _: {"driver": "fake-hardware"},
    {
        "uuid": v.own_uuid("word"),
        "name": v.name("maintenance", "states", "validate", "ports", "n1", since=5),
        "driver": v.choice("fake-hardware", "ipmi", "fake", "FAKE-HARDWARE"),
        "driver_info": v.mapping(),
        "extra": v.mapping(),
        "instance_info": v.mapping({"display_name": "shown"}, {"display_name": 5}, {"traits": 5}),
        "properties": v.mapping(
            *({"capabilities": each} for each in CAPABILITIES),
            *({"local_gb": each} for each in ("10", "x", -1, 1.5)),
            {"cpus": "x", "memory_mb": "1"},
        ),
        "instance_uuid": v.reference(uid(900), uid(900)),
        "instance_name": v.text(since=104),
        "chassis_uuid": v.reference(CHASSIS),
        "parent_node": v.reference(uid(1), "x" * 37, since=83),
        "maintenance": v.flag(),
        "console_enabled": v.flag(),
        "automated_clean": v.flag(47),
        "protected": v.flag(48),
        "protected_reason": v.text(since=48),
        "retired": v.flag(61),
        "retired_reason": v.text(since=61),
        "secure_boot": v.flag(75),
        "disable_power_off": v.flag(95),
        "boot_mode": v.choice("uefi", since=75),
        "resource_class": v.text(since=21, longest=80),
        "conductor_group": v.text("a b", since=46, good="Rack-1"),
        "owner": v.text(since=50),
        "lessee": v.text(since=65),
        "description": v.text(since=51, longest=4096),
        "shard": v.text(since=82),
        "network_data": Field(NETWORK_DATA, (None, {}, "text", [], *BAD_NETWORK_DATA), 66),
        "network_interface": v.choice("noop", "flat", since=20),
        **{
            f"{kind}_interface": v.choice("fake", f"no-{kind}", since=since)
            for kind, since in INTERFACES.items()
        },
    },
    {
        **STAMPS,
        **all_since(1, "provision_state target_provision_state provision_updated_at last_error"),
        **all_since(1, "power_state target_power_state reservation maintenance_reason ports"),
        **all_since(1, "chassis_id allocation_id conductor_affinity"),
        **all_since(6, "inspection_started_at inspection_finished_at"),
        **all_since(12, "raid_config target_raid_config"),
        **{"driver_internal_info": 3, "clean_step": 7, "states": 14, "portgroups": 24},
        **{"volume": 32, "traits": 37, "fault": 42, "deploy_step": 44, "conductor": 49},
        **{"allocation_uuid": 52, "service_step": 87, "health": 109},
    },
    (*OWNERS, post("/v1/chassis", {"uuid": CHASSIS})),
)

SWITCH = {"switch_id": "0A:1B:2C:3D:4E:5F", "port_id": "Eth1"}
VTEP = {"port_id": "p", "vtep-logical-switch": "l", "vtep-physical-switch": "s"}
LOCAL_LINKS: tuple[Json, ...] = (
    *(SWITCH | {"switch_id": each} for each in ("0x0000AABBCCDDEEFF", "0000AABBCCDDEEFF", "x", 5)),
    *(SWITCH | {"network_type": each} for each in ("managed", "unmanaged", "other")),
    SWITCH | {"switch_info": "top"},
    SWITCH | {"colour": "red"},
    SWITCH | {"vtep-logical-switch": "l"},
    {"network_type": "unmanaged"},
    {"port_id": "p"},
    {"port_id": "p", "hostname": "h"},
    VTEP,
)
PORTS = Resource(
    "/v1/ports",
    1,
    lambda number: {"address": mac(number), **OWNED},
    {
        "uuid": v.own_uuid("word"),
        "address": v.address(),
        "node_uuid": v.reference(uid(2)),
        "node_ident": v.choice("n2", since=94),
        "extra": v.mapping({"vif_port_id": "v"}),
        "pxe_enabled": v.flag(19),
        "local_link_connection": Field(SWITCH, (None, {}, "text", [], *LOCAL_LINKS), 19),
        "portgroup_uuid": v.reference(PORTGROUP, FOREIGN_PORTGROUP, "group", since=24),
        "physical_network": v.text(since=34, longest=64),
        "is_smartnic": v.flag(53),
        "name": v.name(since=88),
        "description": v.text(since=97),
        "vendor": v.text(since=100, longest=32),
        "category": v.text(since=101, longest=80),
        "available_for_dynamic_portgroup": v.flag(111),
    },
    {**STAMPS, "internal_info": 18, "node_id": 1, "portgroup_id": 1},
    OWNERS + PORTGROUP_PAIR,
)

PORTGROUPS = Resource(
    "/v1/portgroups",
    23,
    lambda _: OWNED,
    {
        "uuid": v.own_uuid("word"),
        "name": v.name(),
        "address": v.address(),
        "node_uuid": v.reference(uid(2)),
        "extra": v.mapping(),
        "standalone_ports_supported": v.flag(),
        "mode": v.choice("802.3ad", "4", "balance-rr", since=26),
        "properties": v.mapping(since=26),
        "physical_network": v.text(since=102, longest=64),
        "category": v.text(since=103, longest=80),
    },
    {**STAMPS, "internal_info": 1, "ports": 24, "node_id": 1, "dynamic_portgroup": 111},
    OWNERS,
)

CHASSIS_LIST = Resource(
    "/v1/chassis",
    1,
    lambda _: {},
    {"uuid": v.own_uuid("word"), "description": v.text(), "extra": v.mapping()},
    {**STAMPS, "nodes": 1},
)

CONNECTORS = Resource(
    "/v1/volume/connectors",
    32,
    lambda number: {"type": "iqn", "connector_id": f"iqn.{number}", **OWNED},
    {
        "uuid": v.own_uuid("word"),
        "type": v.text(longest=32, good="ip"),
        "connector_id": v.text("Some text é"),
        "node_uuid": v.reference(uid(2)),
        "extra": v.mapping(),
    },
    {**STAMPS, "node_id": 1},
    OWNERS + POWER_OFF,
)

TARGETS = Resource(
    "/v1/volume/targets",
    32,
    lambda number: {"volume_type": "iscsi", "volume_id": "v", "boot_index": number, **OWNED},
    {
        "uuid": v.own_uuid("word"),
        "volume_type": v.text(longest=64),
        "volume_id": v.text(longest=36),
        "boot_index": v.number(7),
        "node_uuid": v.reference(uid(2)),
        "properties": v.mapping({"auth_username": "u", "auth_password": "p"}),
        "extra": v.mapping(),
    },
    {**STAMPS, "node_id": 1},
    OWNERS + POWER_OFF,
)

TRAITS = ("HW_CPU_X86_AVX", "CUSTOM_", "CUSTOM_a", "HW_NONE", "CUSTOM_" + "A" * 249)
ALLOCATIONS = Resource(
    "/v1/allocations",
    52,
    lambda _: {"resource_class": "none"},
    {
        # Ironic accepts any text here, and then never finishes the allocation.
        "uuid": v.own_uuid(),
        "name": v.name(),
        "resource_class": v.text(longest=80),
        "candidate_nodes": Field(
            ["n2", uid(1)], (None, [], "n1", ["n1", "n1"], ["n9"], ["a b"], [5], [uid(1).upper()])
        ),
        "traits": Field(
            ["CUSTOM_A"], (None, [], "CUSTOM_A", [5], ["CUSTOM_A"] * 2, *([x] for x in TRAITS))
        ),
        "node": v.reference(uid(1), since=58),
        "owner": v.text(since=60),
        "extra": v.mapping(),
    },
    {**STAMPS, **all_since(1, "state last_error node_uuid node_id conductor_affinity")},
    OWNERS,
)

TEMPLATES = Resource(
    "/v1/deploy_templates",
    55,
    lambda number: {"name": f"CUSTOM_{number}", "steps": [STEP | {"priority": 1}]},
    {
        "uuid": v.own_uuid("word"),
        "name": v.choice("CUSTOM_GOOD", "CUSTOM_GOOD", *TRAITS),
        "steps": v.steps("priority"),
        "description": v.text(),
        "extra": v.mapping(),
    },
    STAMPS,
)

RUNBOOKS = Resource(
    "/v1/runbooks",
    92,
    lambda number: {"name": f"CUSTOM_{number}", "steps": [STEP | {"order": 1}]},
    {
        "uuid": v.own_uuid("word"),
        "name": v.name("good-name"),
        "steps": v.steps("order"),
        "disable_ramdisk": v.flag(),
        "public": v.flag(),
        "owner": v.text(),
        "description": v.text(since=112),
        "extra": v.mapping(),
    },
    {**STAMPS, "traits": 112},
)

CONDITION: Json = {"op": "eq", "args": {"values": [1, 1]}}
ODD_CLAUSES: tuple[Json, ...] = (
    *({"op": each} for each in ("bogus", "", 5)),
    *({"args": each} for each in (None, [], {}, "text", [1, 2, 3, 4], {"colour": 1})),
    *({"loop": each} for each in ([1], [], {"a": 1}, "text", None)),
    *({"loop": [1], "multiple": each} for each in ("all", "most")),
    {"multiple": "first"},
    {"colour": "red"},
)


def clauses(good: Json) -> Field:
    lacking = [[v.without(good, key)] for key in good]
    return Field([good, good], (None, [], {}, [5], *lacking, *([good | x] for x in ODD_CLAUSES)))


RULES = Resource(
    "/v1/inspection_rules",
    96,
    lambda _: RULE_BODY,
    {
        "uuid": v.own_uuid("word"),
        "description": v.text(),
        "priority": v.number(9999, 10000),
        "phase": v.choice("main", "early"),
        "sensitive": v.flag(),
        "conditions": clauses(CONDITION),
        "actions": clauses(ACTION),
    },
    {**STAMPS, "scope": 1},
)

# One for each way in which Ironic checks a request. CI plays the rest less thoroughly.
TYPICAL = (NODES, PORTS, PORTGROUPS, RULES)
RESOURCES = (
    NODES,
    PORTS,
    PORTGROUPS,
    CHASSIS_LIST,
    CONNECTORS,
    TARGETS,
    ALLOCATIONS,
    TEMPLATES,
    RUNBOOKS,
    RULES,
)
