"""pyrite on programs outside it: a kopf controller, either operator, and real Ironic."""

import json
import os
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from rig import ironic, simulator
from rig.cache import programs
from rig.processes import ROOT, RigError, Variables, fresh_services, release_build, run, spawned

EXAMPLE = ROOT / "examples/controller"
FINDINGS = ROOT / "examples/findings"
# There is no time to try again, so the controller must know the host before it sees the claim.
IN_ORDER = """
steps:
  - host: {name: a}
  - wait: {host: a, state: available}
  - apply: {kind: Claim, metadata: {name: web}, spec: {image: "http://images.test/web.qcow2"}}
  - settle: {}
  - expect: {kind: Claim, name: web, has: {status: {host: a}}}
"""
# The race is among the first few runs.
RUNS = "8"
# By default an operator listens on every address.
QUIET = ["-webhook-port", "0", "-metrics-addr", "0", "-health-addr", "0"]
AS_A_PROCESS = ["operator", *QUIET, "-kube-api-qps", "0"]
# Each mostly waits for the operator's timers.
LIBRARY_JOBS = "6"


def status_of(command: list[str | Path], variables: Variables) -> int:
    with spawned(command, variables, stdout=subprocess.DEVNULL) as process:
        return process.wait()


def controller(variables: Variables) -> None:
    variables = {**variables, "KUBEBUILDER_ASSETS": str(programs("kube")), "MENDED": ""}
    kopf = [str(programs("kopf") / "kopf"), "run", "--standalone", "-A", str(EXAMPLE / "claims.py")]
    flags: list[str | Path] = ["--crds", EXAMPLE / "crd.yaml", "--jobs", "1"]
    flags += ["--controller", shlex.join(["env", "PYTHONDONTWRITEBYTECODE=1", *kopf])]
    pyrite, story = simulator.program(), EXAMPLE / "two-claims.yaml"
    with tempfile.TemporaryDirectory() as folder:
        search: list[str | Path] = [
            pyrite,
            "explore",
            story,
            "--runs",
            RUNS,
            "--out",
            folder,
            *flags,
        ]
        status, found = status_of(search, variables), list(Path(folder).iterdir())
        if status != 1 or [path.name for path in found] != ["breaks-p8-hurry.yaml"]:
            raise RigError(f"the search of the example gave {status} and found {found}")
        in_order = Path(folder, "in-order.yaml")
        in_order.write_text(IN_ORDER)
        run([pyrite, "run", story, in_order, *found, *flags], {**variables, "MENDED": "1"})


def library(variables: Variables) -> None:
    """A story that sits out a back-off, in real time, is skipped with that reason."""
    program, variables = release_build(), {**variables, "KUBEBUILDER_ASSETS": str(programs("kube"))}
    flags = ["--operator", shlex.join([str(program), *AS_A_PROCESS]), "--jobs", LIBRARY_JOBS]
    run([program, "run", "--all", "--timeout", "2m", *flags], variables)


def named_by(variable: str, what: str) -> Path:
    if not (value := os.environ.get(variable)) or not Path(value).exists():
        raise RigError(f"{variable} must name {what}")
    return Path(value).resolve()


def go_operator(variables: Variables) -> None:
    program = named_by("BAREMETAL_OPERATOR", "a build of baremetal-operator")
    # Which scenarios fail depends on the fields that its own CRDs have.
    crds = named_by("BAREMETAL_OPERATOR_CRDS", "that build's config/base/crds/bases")
    variables = {**variables, "KUBEBUILDER_ASSETS": str(programs("kube"))}
    command: list[str | Path] = [release_build(), "run", "--crds", crds]
    command += ["--operator", shlex.join([str(program), *QUIET])]
    command += ["--expect-failures", FINDINGS / "expected-failures.txt"]
    with tempfile.TemporaryFile("w+") as reports:
        run([*command, "--json", *sorted(FINDINGS.glob("*.yaml"))], variables, reports)
        reports.seek(0)
        # A story that never gets to its point fails too, but breaks no promise.
        if missed := [it["name"] for it in json.load(reports) if not it.get("promise")]:
            raise RigError(f"these findings broke no promise: {missed}")
    run([*command, "--all"], variables)


def ask(method: str, url: str, body: object = None) -> tuple[int, Any]:
    headers = {"Content-Type": "application/json", "X-OpenStack-Ironic-API-Version": "latest"}
    data = None if body is None else json.dumps(body).encode()
    try:
        reply = build_opener(ProxyHandler({})).open(
            Request(url, data, headers, method=method), timeout=60
        )
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, json.loads(reply.read() or "null")


def demand(what: str, seen: object, expected: object) -> None:
    if seen != expected:
        raise RigError(f"{what}: expected {expected}, and saw {seen}")


def proxy(_variables: Variables) -> None:
    """Ironic itself is asked what each rule has let through."""
    with fresh_services() as services, ThreadPoolExecutor() as pool:
        real = ironic.start_fake(services)
        services.start("proxy", [simulator.program(), "proxy", real, "--listen=127.0.0.1:0"])
        log = services.log("proxy")
        url = services.await_start("proxy", lambda: simulator.url_in(log.read_text()), 0.05)

        def add_rule(name: str, then: dict[str, object], **when: str) -> None:
            rule = {"name": name, "when": when, "then": then, "times": 1}
            demand(f"the rule {name}", ask("POST", f"{url}/admin/rules", rule)[0], 201)

        def create(name: str) -> tuple[int, Any]:
            return ask("POST", f"{url}/v1/nodes", {"name": name, "driver": "fake-hardware"})

        def exists(name: str) -> bool:
            return ask("GET", f"{real}/v1/nodes/{name}")[0] == 200

        add_rule("refuse", {"status": 503}, method="POST")
        demand("a refused creation", (create("a")[0], exists("a")), (503, False))
        add_rule("land", {"status": 503, "applied": True}, method="POST")
        demand("a creation that lands", (create("a")[0], exists("a")), (503, True))
        demand("Ironic's own refusal", create("a")[0], 409)

        add_rule("hold", {"pause": True}, method="POST")
        held = pool.submit(create, "b")
        demand("the wait for the rule", ask("GET", f"{url}/admin/wait?rule=hold")[0], 200)
        demand("a held creation", (held.done(), exists("b")), (False, False))
        ask("DELETE", f"{url}/admin/rules/hold")
        status, node = held.result()
        demand("a released creation", (status, exists("b")), (201, True))

        link = node["links"][0]["href"]
        demand("the node's link", link, f"{url}/v1/nodes/{node['uuid']}")
        add_rule("by-name", {"status": 500}, node="b")
        demand("a rule on the name, for the UUID", ask("GET", link)[0], 500)
