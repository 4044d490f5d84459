"""What the emulator's fake systems lack: parts to inspect, a BIOS, firmware and an event service.

A system has no BIOS settings or BIOS version until `POST <system>/Equip`, because Ironic reads them
in every operation. As on real servers, a change to either takes effect at the next boot.
`GET <system>/Changes` lists the changes that have.
"""

import uuid
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

import flask
from sushy_tools import error
from sushy_tools.emulator import main as emulator

Json = dict[str, Any]

EVENTS = "/redfish/v1/EventService"
SUBSCRIPTIONS = f"{EVENTS}/Subscriptions"
SWITCH = ["Enabled", "Disabled"]
# Each setting's first value, and for an enumeration its choices.
SETTINGS: dict[str, tuple[str | int, list[str]]] = {
    "AssetTag": ("none", []),
    "BootMode": ("Uefi", ["Uefi", "Bios"]),
    "NumCores": (4, []),
    "ProcTurboMode": ("Enabled", SWITCH),
}
FACTORY = {name: value for name, (value, _) in SETTINGS.items()}

changes: defaultdict[str, list[str]] = defaultdict(list)
bmc_versions: dict[str, str] = {}
subscriptions: dict[str, Json] = {}


class Systems(emulator.fakedriver.FakeDriver):  # type: ignore[misc]
    def get_processors(self, _system: str) -> list[Json]:
        make = {"vendor": "Stub", "model": "Stub"}
        return [{"id": "CPU0", "socket": "0", **make, "cores": 4, "threads": 4}]

    def get_total_memory(self, _system: str) -> int:
        return 8

    def get_simple_storage_collection(self, _system: str) -> Json:
        disks = [{"Name": "sda", "CapacityBytes": 100 << 30}]
        return {"0": {"Id": "0", "Name": "0", "DeviceList": disks}}

    def part(self, system: str, name: str) -> Json:
        if name not in (found := self._get(system)):
            raise error.NotSupportedError(f"{system} is not equipped")
        return dict(found[name])

    def get_bios(self, system: str) -> Json:
        return self.part(system, "bios")

    def get_versions(self, system: str) -> Json:
        return self.part(system, "versions")

    def set_bios(self, system: str, attributes: Json) -> None:
        self.stage(system, "bios", attributes)

    def reset_bios(self, system: str) -> None:
        self.stage(system, "bios", FACTORY)

    def stage(self, system: str, part: str, values: Json) -> None:
        self._update(system, staged=[*self._get(system).get("staged", []), (part, values)])

    def set_power_state(self, system: str, state: str) -> None:
        found = self._get(system)
        if "Restart" in state or ("On" in state and found["power_state"] == "Off"):
            for part, values in found.get("staged", []):
                self._update(found, staged=[], **{part: found[part] | values})
                changes[system] += [f"{name}={value}" for name, value in values.items()]
        super().set_power_state(system, state)


def equip(system: str) -> Json:
    emulator.app.systems._update(system, bios=FACTORY, versions={"BiosVersion": "1.0.0"})
    return {}


def registry() -> Json:
    def entry(name: str, value: str | int, choices: list[str]) -> Json:
        kind = "Enumeration" if choices else "Integer" if isinstance(value, int) else "String"
        common = {"AttributeName": name, "Type": kind, "ReadOnly": False, "ResetRequired": True}
        return common | ({"Value": [{"ValueName": x} for x in choices]} if choices else {})

    return {
        "@odata.type": "#AttributeRegistry.v1_1_1.AttributeRegistry",
        "Id": "BiosAttributeRegistryP89.v1_0_0",
        "Name": "BIOS settings",
        "Language": "en",
        "OwningEntity": "Stub",
        "RegistryVersion": "1.1.1",
        "RegistryEntries": {"Attributes": [entry(name, *rest) for name, rest in SETTINGS.items()]},
    }


def update_firmware() -> tuple[Json, int, dict[str, str]]:
    """Fetches nothing. The version is the file's name: a BMC's is `bmc*`, and `corrupt` fails."""
    request = flask.request.json
    version = PurePosixPath(request["ImageURI"]).stem
    system = PurePosixPath(request["Targets"][0]).name
    if version == "corrupt":
        raise error.BadRequest("the firmware image is corrupt")
    if version.startswith("bmc"):
        bmc_versions[system] = version
        changes[system].append(f"FirmwareVersion={version}")
    else:
        emulator.app.systems.stage(system, "versions", {"BiosVersion": version})
    return {}, 204, {"Location": "/redfish/v1/TaskService/Tasks/42"}


def event_service() -> Json:
    link = {"@odata.id": SUBSCRIPTIONS}
    return {"Id": "EventService", "Name": "Events", "Actions": {}, "Subscriptions": link}


def list_subscriptions() -> Json:
    """All machines share one BMC, and so these."""
    return {
        "@odata.context": "/redfish/v1/$metadata"
        "#EventDestinationCollection.EventDestinationCollection",
        "@odata.id": SUBSCRIPTIONS,
        "@odata.type": "#EventDestinationCollection.EventDestinationCollection",
        "Name": "Subscriptions",
        "Description": "Where this BMC would send its events.",
        "Members": [{"@odata.id": f"{SUBSCRIPTIONS}/{key}"} for key in subscriptions],
        "Members@odata.count": len(subscriptions),
    }


def subscribe() -> tuple[Json, int, dict[str, str]]:
    """No event is ever sent."""
    key = str(uuid.uuid4())
    subscriptions[key] = {**flask.request.json, "Id": key, "Name": "Subscription"}
    return subscriptions[key], 201, {"Location": f"{SUBSCRIPTIONS}/{key}"}


def subscription(key: str) -> Json:
    if key not in subscriptions:
        raise error.NotFound(f"there is no subscription {key}")
    return subscriptions.pop(key) if flask.request.method == "DELETE" else subscriptions[key]


def amend(reply: flask.Response) -> flask.Response:
    """Adds to the emulator's own documents."""
    match flask.request.endpoint, PurePosixPath(flask.request.path).name:
        case "root_resource", _:
            more: Json = {"EventService": {"@odata.id": EVENTS}}
        case "manager_resource", manager if manager in bmc_versions:
            more = {"FirmwareVersion": bmc_versions[manager]}
        case _:
            return reply
    reply.set_data(flask.json.dumps(reply.get_json() | more))
    return reply


def install() -> None:
    app, system = emulator.app, "/redfish/v1/Systems/<system>"
    emulator.fakedriver.FakeDriver = Systems
    app.view_functions["bios_registry"] = registry
    app.view_functions["UpdateService.update_service_simple_update"] = update_firmware
    app.after_request(amend)
    app.post(f"{system}/Equip")(equip)
    app.get(f"{system}/Changes", endpoint="changes")(lambda system: changes[system])
    app.get(EVENTS)(event_service)
    app.get(SUBSCRIPTIONS)(list_subscriptions)
    app.post(SUBSCRIPTIONS)(subscribe)
    app.route(f"{SUBSCRIPTIONS}/<key>", methods=["GET", "DELETE"])(subscription)
