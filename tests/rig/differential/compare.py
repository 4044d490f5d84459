"""Finds where two sides' replies to a story differ."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rig.differential.routes import route_of
from rig.differential.story import Json, Request, Story
from rig.differential.wire import Reply

# These belong to the web server, not to the API. The last is the simulator's own.
IGNORED_HEADERS = (
    "connection",
    "content-length",
    "date",
    "server",
    "transfer-encoding",
    "pyrite-seq",
)
# Globs of a route and a place in the reply, where any text equals any other. Text that the story
# itself sent must still come back as it was.
PROSE = (
    ("*", "body/error_message/faultstring"),
    ("*", "body/faultstring"),
    ("*", "text"),
    ("*", "body*/last_error"),
    ("*", "body*/maintenance_reason"),
    # These two are whatever the agent makes up.
    ("*", "body*/driver_internal_info/agent_url"),
    ("*", "body*/driver_internal_info/root_uuid_or_disk_id"),
    ("* /", "body/description"),
    ("GET */validate", "body/*/reason"),
    ("GET */history*", "body*/event"),
    ("GET /v1/drivers/*properties", "body/*"),
    ("GET */vendor_passthru/methods", "body/*/description"),
)
# Ironic leaves this sentence of an error empty as often as not.
DETAIL = "body/error_message/description"
# Lists that Ironic makes from a set, or reads from the database in no stated order.
UNORDERED = (
    ("*", "headers/allow"),
    ("*", "body*/traits"),
    ("GET /v1/drivers*", "body*/enabled_*_interfaces"),
    ("GET /v1/drivers", "body/drivers"),
)
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Python leaves out the microseconds when they happen to be zero.
TIME = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(?:\.\d{6})?")
AGENT_TOKEN = re.compile(r"[A-Za-z0-9_-]{43}")
ABSENT = "(absent)"
SERVER_FAULT, BAD_REQUEST = 500, 400
REFUSAL = {"error_message": {"faultcode": "Client", "faultstring": "any", "debuginfo": None}}

Mismatch = tuple[str, Json, Json]


@dataclass(frozen=True)
class Difference:
    story: str
    number: int
    request: Request
    real_status: int
    our_status: int
    # `status`, `headers/NAME`, `text` or `body/KEY/...`, with `#` for any index.
    place: str
    real: Json
    ours: Json

    @property
    def route(self) -> str:
        return route_of(self.request)


def differences(story: Story, real: list[Reply], ours: list[Reply]) -> Iterator[Difference]:
    comparison = Comparison(story)
    exchanges = zip(story.requests, real, ours, strict=True)
    for number, (request, theirs, mine) in enumerate(exchanges, 1):
        for mismatch in comparison.replies(request, theirs, mine):
            yield Difference(story.name, number, request, theirs.status, mine.status, *mismatch)


def opened(reply: Reply) -> dict[str, Json]:
    """The reply as one value, with the JSON inside an error's envelope parsed too."""
    headers: Json = {key: text for key, text in reply.headers.items() if key not in IGNORED_HEADERS}
    if "allow" in headers:
        headers["allow"] = [method.strip() for method in headers["allow"].split(",")]
    if not reply.body:
        return {"headers": headers}
    try:
        body = json.loads(reply.body)
        if isinstance(body, dict) and "error_message" in body:
            body["error_message"] = json.loads(body["error_message"])
    except (ValueError, TypeError):
        return {"headers": headers, "text": reply.body}
    return {"headers": headers, "body": body}


def gist(reply: Reply) -> Json:
    found = opened(reply)
    body = found.get("body", found.get("text", ""))
    error = body.get("error_message") if isinstance(body, dict) else None
    return error.get("faultstring", error) if isinstance(error, dict) else body


class Comparison:
    """Holds what one story has shown: which generated id of ours stands for which of Ironic's."""

    def __init__(self, story: Story) -> None:
        self.sent = "\n".join(map(str, story.requests))
        self.chosen = set(UUID.findall(self.sent.lower()))
        self.ours_for: dict[str, str] = {}
        self.real_for: dict[str, str] = {}
        self.route = ""

    def replies(self, request: Request, real: Reply, ours: Reply) -> Iterator[Mismatch]:
        self.route = route_of(request)
        if ours.status != (BAD_REQUEST if real.status == SERVER_FAULT else real.status):
            yield "status", gist(real), gist(ours)
        elif real.status == SERVER_FAULT:
            if request.method != "HEAD":
                yield from self.values("body", REFUSAL, opened(ours).get("body", ABSENT))
        elif real.body == ours.body and not UUID.search(real.body):
            yield from self.values("headers", opened(real)["headers"], opened(ours)["headers"])
        else:
            yield from self.values("", opened(real), opened(ours))

    def values(self, place: str, real: Json, ours: Json) -> Iterator[Mismatch]:
        if type(real) is not type(ours):
            yield place, real, ours
        elif isinstance(real, dict):
            for key in real | ours:
                inner = f"{place}/{key}" if place else key
                if key in real and key in ours:
                    yield from self.values(inner, real[key], ours[key])
                else:
                    yield inner, real.get(key, ABSENT), ours.get(key, ABSENT)
        elif isinstance(real, list) and len(real) == len(ours):
            if len(real) > 1 and self.listed(UNORDERED, place):
                real, ours = sorted(real, key=sort_key), sorted(ours, key=sort_key)
            for theirs, mine in zip(real, ours, strict=True):
                yield from self.values(f"{place}/#", theirs, mine)
        elif not (self.same_text(place, real, ours) if isinstance(real, str) else real == ours):
            yield place, real, ours

    def listed(self, table: tuple[tuple[str, str], ...], place: str) -> bool:
        return any(fnmatchcase(place, at) and fnmatchcase(self.route, on) for on, at in table)

    def same_text(self, place: str, real: str, ours: str) -> bool:
        if place == DETAIL or (real == ours and self.chosen.issuperset(UUID.findall(real))):
            return True
        if place == "body/config/agent_token" and AGENT_TOKEN.fullmatch(real):
            return bool(AGENT_TOKEN.fullmatch(ours))
        if outline(real) == outline(ours):
            pairs = zip(UUID.findall(real), UUID.findall(ours), strict=True)
            if all(self.same_id(*pair) for pair in pairs) and (
                real == ours or not self.was_sent(real)
            ):
                return True
        told = bool(real) and bool(ours)
        return told and self.listed(PROSE, place) and not self.was_sent(real)

    def was_sent(self, text: str) -> bool:
        return json.dumps(text) in self.sent

    def same_id(self, real: str, ours: str) -> bool:
        if real in self.chosen or ours in self.chosen:
            return real == ours
        if real not in self.ours_for and ours not in self.real_for:
            self.ours_for[real], self.real_for[ours] = ours, real
        return self.ours_for.get(real) == ours


def outline(text: str) -> str:
    return TIME.sub(r"<date>\1<time>", UUID.sub("<uuid>", text))


def sort_key(value: Json) -> str:
    name = value.get("name") if isinstance(value, dict) else None
    return outline(json.dumps([name, value], sort_keys=True))
