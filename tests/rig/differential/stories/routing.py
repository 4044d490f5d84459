"""Every route: with each method, on both sides of its first version, and with odd endings."""

from collections.abc import Iterator

from rig.differential.routes import ROUTES
from rig.differential.stories import lab
from rig.differential.story import Steps, Story, get, request

METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
# What `*` stands for, by the segment before it.
IDENTS = {
    "nodes": lab.NODE,
    "heartbeat": lab.NODE,
    "chassis": lab.CHASSIS,
    "ports": lab.PORT,
    "portgroups": lab.PORTGROUP,
    "connectors": lab.CONNECTOR,
    "targets": lab.TARGET,
    "allocations": lab.ALLOCATION,
    "deploy_templates": lab.TEMPLATE,
    "runbooks": lab.RUNBOOK,
    "inspection_rules": lab.RULE,
    "drivers": "fake-hardware",
    "conductors": "conductor.test",
    "traits": "CUSTOM_A",
    "indicators": "led@system",
}


def path_of(route: str) -> str:
    segments = route.split("/")
    pairs = zip(["", *segments], segments, strict=False)
    return "/".join(IDENTS.get(last, lab.NOWHERE) if this == "*" else this for last, this in pairs)


def served() -> Steps:
    """Deletions come last, the innermost first, so that each finds its record."""
    yield from lab.furnish()
    calls = [
        (method, route) for route, (_, methods) in ROUTES.items() for method in methods.split()
    ]
    yield from (request(method, path_of(route)) for method, route in calls if method != "DELETE")
    deletable = [route for method, route in calls if method == "DELETE"]
    for route in sorted(deletable, key=lambda route: (route == "/v1/nodes/*", -len(route))):
        yield request("DELETE", path_of(route))


def unserved(method: str) -> Steps:
    yield from lab.furnish()
    for route, (_, methods) in ROUTES.items():
        if method not in methods:
            yield request(method, path_of(route))


def node_last() -> Steps:
    """Some parts of a node may come before it in the path, which Ironic's test suite relies on."""
    yield from lab.furnish()
    for part in ("states", "states/console", "management/boot_device", "ports", "traits"):
        yield get(f"/v1/nodes/{part}/{lab.NODE}")
    yield get("/v1/nodes/states/console")
    yield request("PUT", f"/v1/nodes/maintenance/{lab.NODE}", {"reason": "fans"})
    yield request("PUT", f"/v1/nodes/states/power/{lab.NODE}", {"target": "power on"})


def first_versions() -> Steps:
    yield from lab.furnish()
    for route, (since, methods) in ROUTES.items():
        for method in methods.split():
            if since > 1:
                yield request(method, path_of(route), at=since - 1)
            if method != "DELETE":
                yield request(method, path_of(route), at=since)


def altered(before: str, after: str, at: int | str = "latest") -> Steps:
    yield from lab.furnish()
    for route, (_, methods) in ROUTES.items():
        if route.startswith("/v1/") and (method := methods.split()[0]) != "DELETE":
            yield request(method, before + path_of(route).removeprefix("/v1") + after, at=at)


def absent_records() -> Steps:
    for route, (_, methods) in ROUTES.items():
        if "*" in route:
            for method in methods.split():
                yield request(method, route.replace("*", lab.NOWHERE))
            if "GET" in methods:
                yield get(route.replace("*", "no%20such"))


def stories() -> Iterator[Story]:
    yield Story("served", served())
    for method in METHODS:
        yield Story(f"unserved-{method.lower()}", unserved(method))
    yield Story("node-last", node_last())
    yield Story("first-versions", first_versions())
    yield Story("absent-records", absent_records())
    yield Story("trailing-slash", altered("/v1", "/"), sample=False)
    yield Story("extra-segment", altered("/v1", "/more"))
    yield Story("unknown-parameter", altered("/v1", "?colour=red"))
    yield Story("bookmarks", altered("", ""), sample=False)
    yield Story("json-suffix-1.90", altered("/v1", ".json", 90), sample=False)
    yield Story("json-suffix", altered("/v1", ".json"), sample=False)
