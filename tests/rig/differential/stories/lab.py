"""One record of every kind, for stories that need something to ask about."""

from rig.differential.story import Json, Steps, enroll, given, post, put, uid

NODE, CHASSIS, PORT, PORTGROUP, CONNECTOR, TARGET = (uid(number) for number in range(1, 7))
ALLOCATION, TEMPLATE, RUNBOOK, RULE = (uid(number) for number in range(7, 11))
NOWHERE = uid(999)
STEP: Json = {"interface": "bios", "step": "factory_reset", "args": {}}
ACTION: Json = {"op": "set-attribute", "args": ["/extra/seen", "yes"]}
RULE_BODY: Json = {"actions": [ACTION], "conditions": []}


def mac(number: int) -> str:
    return f"52:54:00:ab:{number >> 8:02x}:{number & 255:02x}"


def furnish() -> Steps:
    return given(records())


def records() -> Steps:
    owned = {"node_uuid": NODE}
    yield post("/v1/chassis", {"uuid": CHASSIS})
    yield enroll(1, chassis_uuid=CHASSIS)
    yield put("/v1/nodes/n1/traits/CUSTOM_A")
    yield post("/v1/portgroups", {"uuid": PORTGROUP, "name": "group", **owned})
    port = {"uuid": PORT, "address": mac(1), "portgroup_uuid": PORTGROUP}
    yield post("/v1/ports", port | owned)
    connector = {"uuid": CONNECTOR, "type": "iqn", "connector_id": "iqn.a"}
    yield post("/v1/volume/connectors", connector | owned)
    target = {"uuid": TARGET, "volume_type": "iscsi", "boot_index": 0, "volume_id": "v"}
    yield post("/v1/volume/targets", target | owned)
    yield post("/v1/allocations", {"uuid": ALLOCATION, "resource_class": "none"})
    template = {"uuid": TEMPLATE, "name": "CUSTOM_A", "steps": [STEP | {"priority": 1}]}
    yield post("/v1/deploy_templates", template)
    yield post(
        "/v1/runbooks", {"uuid": RUNBOOK, "name": "CUSTOM_A", "steps": [STEP | {"order": 1}]}
    )
    yield post("/v1/inspection_rules", {"uuid": RULE, **RULE_BODY})
