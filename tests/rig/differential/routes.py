"""Ironic's routes. `*` is one segment. They name the kinds of difference, and measure coverage."""

import functools

from rig.differential.story import Request

# Each route's minor version, and its methods. The first match wins.
ROUTES: dict[str, tuple[int, str]] = {
    "/": (1, "GET"),
    "/v1": (1, "GET"),
    "/v1/nodes": (1, "GET POST"),
    "/v1/nodes/detail": (1, "GET"),
    "/v1/nodes/validate": (1, "GET"),
    "/v1/nodes/*": (1, "GET PATCH DELETE"),
    "/v1/nodes/*/validate": (1, "GET"),
    "/v1/nodes/*/maintenance": (1, "PUT DELETE"),
    "/v1/nodes/*/states": (1, "GET"),
    "/v1/nodes/*/states/power": (1, "PUT"),
    "/v1/nodes/*/states/provision": (1, "PUT"),
    "/v1/nodes/*/states/raid": (12, "PUT"),
    "/v1/nodes/*/states/console": (1, "GET PUT"),
    "/v1/nodes/*/states/boot_mode": (76, "PUT"),
    "/v1/nodes/*/states/secure_boot": (76, "PUT"),
    "/v1/nodes/*/management/boot_device": (1, "GET PUT"),
    "/v1/nodes/*/management/boot_device/supported": (1, "GET"),
    "/v1/nodes/*/management/inject_nmi": (29, "PUT"),
    "/v1/nodes/*/management/indicators": (63, "GET"),
    "/v1/nodes/*/management/indicators/*": (63, "GET PUT"),
    "/v1/nodes/*/vendor_passthru": (1, "GET POST PUT DELETE"),
    "/v1/nodes/*/vendor_passthru/methods": (1, "GET"),
    "/v1/nodes/*/traits": (37, "GET PUT DELETE"),
    "/v1/nodes/*/traits/*": (37, "PUT DELETE"),
    "/v1/nodes/*/vifs": (28, "GET POST"),
    "/v1/nodes/*/vifs/*": (28, "DELETE"),
    "/v1/nodes/*/vmedia": (89, "GET POST DELETE"),
    "/v1/nodes/*/bios": (40, "GET"),
    "/v1/nodes/*/bios/*": (40, "GET"),
    "/v1/nodes/*/firmware": (86, "GET"),
    "/v1/nodes/*/history": (78, "GET"),
    "/v1/nodes/*/history/*": (78, "GET"),
    "/v1/nodes/*/inventory": (81, "GET"),
    "/v1/nodes/*/children": (83, "GET"),
    "/v1/nodes/*/allocation": (52, "GET DELETE"),
    "/v1/nodes/*/ports": (1, "GET"),
    "/v1/nodes/*/ports/detail": (1, "GET"),
    "/v1/nodes/*/portgroups": (24, "GET"),
    "/v1/nodes/*/portgroups/detail": (24, "GET"),
    "/v1/nodes/*/volume": (32, "GET"),
    "/v1/nodes/*/volume/connectors": (32, "GET"),
    "/v1/nodes/*/volume/targets": (32, "GET"),
    "/v1/ports": (1, "GET POST"),
    "/v1/ports/detail": (1, "GET"),
    "/v1/ports/*": (1, "GET PATCH DELETE"),
    "/v1/portgroups": (23, "GET POST"),
    "/v1/portgroups/detail": (23, "GET"),
    "/v1/portgroups/*": (23, "GET PATCH DELETE"),
    "/v1/portgroups/*/ports": (24, "GET"),
    "/v1/portgroups/*/ports/detail": (24, "GET"),
    "/v1/chassis": (1, "GET POST"),
    "/v1/chassis/detail": (1, "GET"),
    "/v1/chassis/*": (1, "GET PATCH DELETE"),
    "/v1/chassis/*/nodes": (1, "GET"),
    "/v1/chassis/*/nodes/detail": (1, "GET"),
    "/v1/volume": (32, "GET"),
    "/v1/volume/connectors": (32, "GET POST"),
    "/v1/volume/connectors/*": (32, "GET PATCH DELETE"),
    "/v1/volume/targets": (32, "GET POST"),
    "/v1/volume/targets/*": (32, "GET PATCH DELETE"),
    "/v1/allocations": (52, "GET POST"),
    "/v1/allocations/*": (52, "GET PATCH DELETE"),
    "/v1/deploy_templates": (55, "GET POST"),
    "/v1/deploy_templates/*": (55, "GET PATCH DELETE"),
    "/v1/runbooks": (92, "GET POST"),
    "/v1/runbooks/*": (92, "GET PATCH DELETE"),
    "/v1/runbooks/*/traits": (112, "GET PUT DELETE"),
    "/v1/runbooks/*/traits/*": (112, "PUT DELETE"),
    "/v1/inspection_rules": (96, "GET POST DELETE"),
    "/v1/inspection_rules/*": (96, "GET PATCH DELETE"),
    "/v1/drivers": (1, "GET"),
    "/v1/drivers/*": (1, "GET"),
    "/v1/drivers/*/properties": (1, "GET"),
    "/v1/drivers/*/raid/logical_disk_properties": (12, "GET"),
    "/v1/drivers/*/vendor_passthru": (1, "GET POST PUT DELETE"),
    "/v1/drivers/*/vendor_passthru/methods": (1, "GET"),
    "/v1/conductors": (49, "GET"),
    "/v1/conductors/*": (49, "GET"),
    "/v1/shards": (82, "GET"),
    "/v1/events": (54, "POST"),
    "/v1/lookup": (22, "GET"),
    "/v1/heartbeat/*": (22, "POST"),
    "/v1/continue_inspection": (84, "POST"),
}
UNKNOWN = "(another path)"


def route_of(request: Request) -> str:
    """Such as `GET /v1/nodes/*`."""
    return f"{request.method} {matching(request.path.partition('?')[0])}"


@functools.cache
def matching(path: str) -> str:
    """A route is the same with a trailing slash, with `.json`, and without `/v1`."""
    path = path.removesuffix("/").removesuffix(".json") or "/"
    segments = (path if path == "/" or path.startswith("/v1") else f"/v1{path}").split("/")
    for route in ROUTES:
        wanted = route.split("/")
        if len(wanted) == len(segments) and all(
            want == got or (want == "*" and got) for want, got in zip(wanted, segments, strict=True)
        ):
            return route
    return UNKNOWN
