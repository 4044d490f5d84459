"""Stands in for the ramdisk agent of every emulated machine.

Usage: stub_agent.py PORT MACHINES_JSON

The BMC emulator reports each change of a machine here. A machine that is powered on
with a network or CD boot device gets an agent, which dies when the power goes.

Controls, below the machine's `control_url`:
  GET                  power, agent, disk content, holds and a timestamped event log
  PUT, DELETE /hold/X  hold or release X: `boot` (the agent stays down) or a step name
  PUT, DELETE /fail/X  make step X fail, or succeed again
  PUT /hold/calls      agents that boot from now on call Ironic only when told to
  POST /call           tell it to call once; `heartbeat` says whether Ironic accepted one
"""

from __future__ import annotations

import base64
import json
import sys
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

Json = dict[str, Any]

BOOT_SECONDS = 0.5
STEP_SECONDS = 0.2
# The end of a step also sends one. Each locks the node briefly, so more would only get in the way.
HEARTBEAT_SECONDS = 5
POLL_SECONDS = 0.2


def steps(interface: str, names: str, priority: int = 0, **extra: bool) -> list[Json]:
    common = {"interface": interface, "priority": priority, "reboot_requested": False}
    return [{"step": name, **common, **extra} for name in names.split()]


# As published by ironic-python-agent 13.0.0, less the argument descriptions.
BURN_IN = "burnin_cpu burnin_gpu burnin_memory burnin_network"
RAID = steps("raid", "create_configuration delete_configuration", abortable=True)
INSTALL = steps("deploy", "write_image inject_files execute_bootc_install")
INSTALL += steps("raid", "apply_configuration")
STEPS = {
    "clean": [
        *steps("deploy", "erase_devices_metadata", 99, abortable=True),
        *steps("deploy", "erase_devices", 10, abortable=True),
        *steps("deploy", "erase_devices_express erase_pstore", abortable=True),
        *steps("deploy", f"clean_uefi_nvram burnin_disk {BURN_IN}", abortable=True),
        *RAID,
    ],
    "deploy": [*INSTALL, *steps("deploy", "erase_devices_metadata clean_uefi_nvram")],
    "service": [*INSTALL, *RAID, *steps("deploy", BURN_IN, abortable=True)],
}
CANNED_RESULTS: dict[str, Json] = {
    "get_partition_uuids": {"root uuid": "0x0a0b0c0d"},
    "collect_system_logs": {"system_logs": ""},
}


def call(url: str, body: Json | None = None, **headers: str) -> Json | None:
    """GETs, or POSTs a body. Returns None if the server refuses or is away."""
    headers["Content-Type"] = "application/json"
    headers["X-OpenStack-Ironic-API-Version"] = "1.84"
    data = None if body is None else json.dumps(body).encode()
    try:
        with build_opener(ProxyHandler({})).open(Request(url, data, headers), timeout=30) as reply:
            return dict(json.loads(reply.read() or "{}") or {})
    except OSError as error:
        if not isinstance(error, HTTPError):
            print(f"{url}: {error}", file=sys.stderr)
        return None


@dataclass
class Machine:
    spec: Json
    ironic: str
    callback_url: str
    powered: bool = False
    disk: str = "untouched"
    agent: Agent | None = None
    holds: set[str] = field(default_factory=set)
    failures: set[str] = field(default_factory=set)
    events: list[tuple[float, str]] = field(default_factory=list)

    def log(self, event: str) -> None:
        self.events.append((round(time.time(), 3), event))

    def status(self) -> Json:
        return {
            "powered": self.powered,
            "agent_up": bool(self.agent and self.agent.up),
            "disk": self.disk,
            "holds": sorted(self.holds),
            "failures": sorted(self.failures),
            "events": self.events,
        }

    def bmc_changed(self, system: Json) -> None:
        powered = system["power_state"] == "On"
        if powered == self.powered:
            return
        self.powered = powered
        device = system.get("boot_device", "Hdd")
        self.log(f"power on from {device}" if powered else "power off")
        self.stop_agent()
        if powered and device in ("Pxe", "Cd"):
            self.agent = Agent(self)
            threading.Thread(target=self.agent.run, daemon=True).start()

    def stop_agent(self) -> None:
        if self.agent:
            self.agent.dead.set()
            self.agent = None

    def power_off(self) -> None:
        system = self.spec["redfish_url"]
        login = base64.b64encode("{username}:{password}".format(**self.spec).encode())
        auth = f"Basic {login.decode()}"
        call(
            f"{system}/Actions/ComputerSystem.Reset", {"ResetType": "ForceOff"}, Authorization=auth
        )

    def node(self) -> Json:
        """Asks Ironic what a real machine would learn from its kernel command line."""
        found = call(f"{self.ironic}/v1/ports?address={self.spec['mac']}&fields=node_uuid")
        if not found or not found["ports"]:
            return {}
        node = found["ports"][0]["node_uuid"]
        return call(f"{self.ironic}/v1/nodes/{node}?fields=provision_state,deploy_interface") or {}

    def inventory(self) -> Json:
        name, mac = self.spec["name"], self.spec["mac"]
        nic = {"name": "eth0", "mac_address": mac, "has_carrier": True}
        disk = {"size": 100 << 30, "rotational": False}
        return {
            "hostname": name,
            "interfaces": [nic],
            "boot": {"current_boot_mode": "uefi", "pxe_interface": mac},
            "cpu": {"architecture": "x86_64", "count": 4, "frequency": "2000", "flags": []},
            "memory": {"physical_mb": 8192, "total": 8192 << 20},
            "disks": [disk | {"name": f"/dev/sd{x}", "serial": f"{name}-{x}"} for x in "ab"],
            "system_vendor": {
                "manufacturer": "Stub",
                "product_name": "Stub",
                "serial_number": name,
            },
        }


class Agent:
    """One boot of the ramdisk."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.up = False
        self.found: Json = {}
        self.dead = threading.Event()
        self.heartbeat_now = threading.Event()
        self.commands: list[Json] = []

    def survives(self, seconds: float, hold: str = "") -> bool:
        """Waits for `seconds`, then for the hold to lift. False if the power went."""
        self.dead.wait(seconds)
        while hold in self.machine.holds and not self.dead.wait(POLL_SECONDS):
            pass
        return not self.dead.is_set()

    def run(self) -> None:
        if "calls" in self.machine.holds or not self.survives(BOOT_SECONDS, "boot"):
            return
        while not self.dead.is_set() and not self.introduce():
            self.dead.wait(1)
        while not self.dead.is_set():
            self.heartbeat_now.clear()
            self.heartbeat_now.wait(HEARTBEAT_SECONDS if self.heartbeat() else 1)

    def call_once(self) -> bool:
        """True if that was a heartbeat, and Ironic accepted it."""
        if "boot" in self.machine.holds:
            return False
        if self.up:
            return self.heartbeat()
        self.introduce()
        return False

    def heartbeat(self) -> bool:
        machine = self.machine
        body = {
            "callback_url": machine.callback_url,
            "agent_token": self.found["config"]["agent_token"],
            "agent_version": "13.0.0",
        }
        return call(f"{machine.ironic}/v1/heartbeat/{self.found['node']['uuid']}", body) is not None

    def introduce(self) -> bool:
        """Inspects or looks up. True if Ironic handed out a token."""
        machine = self.machine
        node, found = machine.node(), None
        state = node.get("provision_state")
        if node.get("deploy_interface") == "ramdisk" and state in ("deploying", "active"):
            machine.log("live image up")
            self.dead.set()
        elif state == "inspect wait":
            report = {"inventory": machine.inventory()}
            found = call(f"{machine.ironic}/v1/continue_inspection", report)
        elif state != "inspecting":
            found = call(f"{machine.ironic}/v1/lookup?addresses={machine.spec['mac']}")
        if found:
            self.found, self.up = found, True
            machine.log("agent up")
        return self.up

    def command(self, qualified_name: str, params: Json) -> tuple[int, Json]:
        if self.commands and self.commands[-1]["command_status"] == "RUNNING":
            return 409, {"faultstring": "agent is busy"}
        kind, name = qualified_name.split(".")
        record: Json = {
            "id": str(uuid.uuid4()),
            "command_name": name,
            "command_status": "SUCCEEDED",
            "command_error": None,
            "command_result": CANNED_RESULTS.get(name),
        }
        self.commands.append(record)
        if name == f"get_{kind}_steps":
            record["command_result"] = {
                f"{kind}_steps": {"GenericHardwareManager": STEPS[kind]},
                "hardware_manager_version": {"generic_hardware_manager": "1.2"},
            }
        elif name == f"execute_{kind}_step":
            record["command_status"] = "RUNNING"
            args = (record, kind, params["step"], params["node"])
            threading.Thread(target=self.execute, args=args, daemon=True).start()
        elif name == "power_off":
            threading.Thread(target=self.machine.power_off, daemon=True).start()
        elif name == "lockdown":
            self.machine.stop_agent()
        return 200, record

    def execute(self, record: Json, kind: str, step: Json, node: Json) -> None:
        machine, name = self.machine, step["step"]
        machine.log(f"start {name}")
        outcome = "wiped" if name.startswith("erase_devices") else None
        outcome = "image" if name == "write_image" else outcome
        if outcome:
            machine.disk = "partial"
        if not self.survives(STEP_SECONDS, name):
            return
        if name in machine.failures:
            machine.log(f"fail {name}")
            error = {"type": "StubError", "code": 500, "details": f"{name} was told to fail"}
            record.update(command_error=error, command_status="FAILED")
        else:
            machine.log(f"finish {name}")
            machine.disk = outcome or machine.disk
            made = node["target_raid_config"] if name == "create_configuration" else None
            result = {f"{kind}_result": made, f"{kind}_step": step}
            record.update(command_result=result, command_status="SUCCEEDED")
        self.heartbeat_now.set()


class Handler(BaseHTTPRequestHandler):
    machines: dict[str, Machine]

    def route(self, body: Json) -> tuple[int, Json] | None:
        """None means no answer at all, as from a machine without an agent."""
        match self.command, urlsplit(self.path).path.strip("/").split("/"):
            case "PUT", ["bmc"]:
                self.machines[body["name"]].bmc_changed(body)
                return 200, {}
            case "GET", ["machines", name]:
                return 200, self.machines[name].status()
            case "PUT" | "DELETE", ["machines", name, "hold" | "fail" as switch, what]:
                machine = self.machines[name]
                chosen = machine.holds if switch == "hold" else machine.failures
                (chosen.add if self.command == "PUT" else chosen.discard)(what)
                return 200, machine.status()
            case "POST", ["machines", name, "call"]:
                agent = self.machines[name].agent
                return 200, {"heartbeat": bool(agent and agent.call_once())}
            case "GET" | "POST", ["agents", name, "v1", "commands"]:
                agent = self.machines[name].agent
                if not agent or not agent.up:
                    return None
                if self.command == "GET":
                    return 200, {"commands": agent.commands}
                return agent.command(body["name"], body["params"])
        return 404, {"faultstring": "no such path"}

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            answer = self.route(json.loads(body or "{}"))
        except KeyError as missing:
            answer = 404, {"faultstring": f"no such machine or field: {missing}"}
        if answer:
            payload = json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

    do_GET = do_POST = do_PUT = do_DELETE = serve


def main() -> None:
    port, rig = int(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
    Handler.machines = {
        spec["name"]: Machine(
            spec, rig["ironic_url"], f"http://127.0.0.1:{port}/agents/{spec['name']}"
        )
        for spec in rig["machines"]
    }
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    main()
