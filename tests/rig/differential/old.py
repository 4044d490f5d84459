"""The stories as the old release can play them, and where it is known to differ."""

import json
from dataclasses import replace
from fnmatch import fnmatchcase

from rig.differential.exemptions import Exemption
from rig.differential.routes import ROUTES, route_of
from rig.differential.stories.resources import RESOURCES
from rig.differential.story import LATEST, VERSION_HEADER, Request, Step, Story
from rig.ironic import OLD

LEFT_OUT = (
    # It has neither kind of record. The stories of routing/ still ask for them.
    "*inspection_rules*",
    "*runbook*",
    "relations/rules",
    # What these wait for never happens there. See `old-servicing` and `old-images`.
    "*service*",
    "images/redirect",
    # After one known difference the sides hold different records, and the rest shows nothing.
    "chance/*",
)
NEWER_FIELDS = {
    kind.path: {name for name, field in kind.fields.items() if field.since > OLD.latest}
    for kind in RESOURCES
}


def adapted(stories: list[Story]) -> list[Story]:
    kept = [x for x in stories if not any(fnmatchcase(x.name, glob) for glob in LEFT_OUT)]
    return [story.with_steps(filter(None, map(adapted_step, story.steps))) for story in kept]


def adapted_step(step: Step) -> Step | None:
    """Asks for its newest version in place of ours. A set-up does without what came later."""
    if not isinstance(step, Request):
        return step
    if step.headers.get(VERSION_HEADER) == f"1.{LATEST}":
        step = replace(step, headers={**step.headers, VERSION_HEADER: f"1.{OLD.latest}"})
    if not step.needed:
        return step
    since, _ = ROUTES[route_of(step).partition(" ")[2]]
    if since > OLD.latest:
        return None
    if step.body and (newer := NEWER_FIELDS.get(step.path)):
        fields = {name: x for name, x in json.loads(step.body).items() if name not in newer}
        return replace(step, body=json.dumps(fields).encode())
    return step


def at(name: str, places: str, route: str = "*", story: str = "*") -> list[Exemption]:
    """Below the body."""
    return [Exemption(name, route, f"body/{place}", story=story) for place in places.split()]


def status(name: str, statuses: str, *requests: str, story: str = "*") -> list[Exemption]:
    return [Exemption(name, "*", "status", statuses, request, story) for request in requests]


INTERNAL = "driver_internal_info"
STATE = "provision_state target_provision_state last_error"
VERSION_HEADERS = "headers/x-openstack-ironic-api-*version"
EXEMPTIONS: tuple[Exemption, ...] = (
    Exemption("old-refusals", "*", "headers/allow", request="* /v1/nodes/*/vmedia*"),
    *status("old-refusals", "400 406", '*"vtep-logical-switch"*'),
    *status(
        "old-refusals",
        "403 400",
        "* /v1/*/*/ports*",
        "* /v1/*/*/portgroups*",
        "* /v1/chassis/*/nodes*",
        "* /v1/nodes/*/volume/*",
    ),
    *status("old-refusals", "400 40[45]", "P*", story="routing/first-versions"),
    *(Exemption("old-refusals", "*", "body/error_message/*", f"{x} {x}") for x in (404, 405, 406)),
    Exemption("old-request-id", "*", "headers/openstack-request-id", "4?? 4??"),
    *(Exemption("old-headers", "*", VERSION_HEADERS, f"{x} {x}") for x in (404, 405)),
    Exemption("old-headers", "* /", VERSION_HEADERS),
    Exemption("old-headers", "GET /", "status", "200 406"),
    *status("old-headers", "406 200", "* @", "* @1.5, 1.6"),
    *status("old-headers", "405 200", "HEAD /v1 *"),
    *at("old-servicing", f"{STATE} {INTERNAL}/service_*", "GET /v1/nodes/*", "verbs/active*"),
    *at("old-servicing", "nodes/#/provision_state nodes/#/maintenance", story="verbs/versions"),
    *status("old-servicing", "400 409", '*"abort"*', story="verbs/versions"),
    *at("old-media", "last_error", "GET */states", "redfish/media"),
    *status("old-media", "400 204", '*"nfs://*'),
    *status("old-abort", "409 202", '*"abort"*', story="agent/inspection"),
    *at("old-records", "history next", "GET */history"),
    *at("old-records", f"lessee {INTERNAL}/automatic_lessee", story="flows/life"),
    *at("old-records", f"deploy_step/abortable {INTERNAL}/deploy_steps/#/abortable"),
    *at("old-records", f"{INTERNAL}/declarative_cleaning *_info/inner/list/#/password"),
    *at("old-records", f"*{INTERNAL}/agent_last_heartbeat", story="*/*switches"),
    *at("old-records", f"{INTERNAL}/agent_last_heartbeat", story="waits/inspect-wait-refusals"),
    *at(
        "old-records",
        f"{INTERNAL}/agent_secret_token {INTERNAL}/inspector_manage_boot",
        story="agent/*",
    ),
    *at("old-records", "config/agent_containers config/agent_skip_bmc_detect config/tls_*"),
    *at("old-records", "config/*_image_* config/enable_bios_bootloader_install"),
    *at("old-records", "mode properties", "GET /v1/portgroups/*", "routing/first-versions"),
    *at("old-records", "parent_node", "PATCH /v1/nodes/*"),
    *status("old-checks", "201 4??", "POST /v1/chassis *", story="protocol/[cl]*"),
    *status(
        "old-checks",
        "404 400",
        "POST /v1/inspection_rules *",
        "POST /v1/runbooks *",
        story="protocol/bodies",
    ),
    *status("old-checks", "406 400", "POST /v1/none *", story="protocol/limits"),
    *status(
        "old-checks", "[24]0[01] [24]0[01]", '*"parent_node": *', story="fields/nodes-creation"
    ),
    *status("old-checks", "201 400", '*"properties": null*'),
    *status("old-checks", "202 400", "POST /v1/heartbeat/*", '*"send_raw"*'),
    *at(
        "old-checks", f"{STATE} {INTERNAL}/clean* {INTERNAL}/service_*", story="flows/raw-commands"
    ),
    *status("old-checks", "202 400", '*"rebuild"*', story="verbs/versions"),
    *status("old-checks", "202 400", '*"manage", "service_steps"*'),
    *at("old-checks", "nodes/#/provision_state", story="verbs/arguments-enroll"),
    *status("old-checks", "400 204", "DELETE /v1/volume/*", story="routing/served"),
    *status(
        "old-queries",
        "400 200",
        "*addresses=*&addresses=*",
        "*shard=*&shard=*",
        "*fields=*&fields=*",
    ),
    *status("old-queries", "400 200", "*/history?sort_*"),
    *status("old-queries", "200 400", "GET /v1/portgroups?node=*&address=*"),
    Exemption("old-queries", "GET /v1/portgroups", "body/portgroups", request="*address=*:AB:*"),
)
