"""What a story is made of. Stories are plain data, so both sides get exactly the same one."""

import copy
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from dataclasses import replace as changed
from typing import Any, Literal, TypedDict, Unpack

Json = Any
Profile = Literal["fake", "metal3"]

LATEST = 115
VERSION_HEADER = "X-OpenStack-Ironic-API-Version"
# `<name>` in a request stands for a value that differs between the sides.
PLACEHOLDER = re.compile(r"<([a-z][a-z0-9_]*)>")


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes | None
    keep: Mapping[str, str] = field(default_factory=dict)
    needed: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        usual = {"Content-Type": "application/json", VERSION_HEADER: f"1.{LATEST}"}
        notes = [
            f"@{value}" if name == VERSION_HEADER else f"[{name}: {value}]"
            for name, value in self.headers.items()
            if usual.get(name) != value
        ]
        if VERSION_HEADER not in self.headers:
            notes.append("@none")
        body = (self.body or b"").decode(errors="replace")
        return " ".join([self.method, self.path, *notes, body]).strip()


@dataclass(frozen=True)
class Hold:
    """Stops the agent inside the step of that name. `boot` stops it before any step."""

    what: str


@dataclass(frozen=True)
class Release:
    what: str


@dataclass(frozen=True)
class Fail:
    """Makes the agent's step of that name fail from now on."""

    step: str


@dataclass(frozen=True)
class Until:
    """Lets the agent work until the node is unlocked in that state and step, and reads the node.

    The real agent works only now, and the simulated one as early as it can. So a verb that needs
    the agent is followed by this step, and a wait state that should last needs a Hold.
    """

    node: str
    state: str
    step: str | None = None


@dataclass(frozen=True)
class Heard:
    """Waits until the node shows this `agent_status`. Ironic answers a heartbeat before it does."""

    node: str
    status: str


@dataclass(frozen=True)
class Equip:
    """Gives the machine BIOS settings and a BIOS version."""


@dataclass(frozen=True)
class Strand:
    """A story's first step: enrols this node, in a group that has no conductor.

    No request can do that, since Ironic refuses such a group.
    """

    node: Json
    group: str = "lost"


Control = Hold | Release | Fail | Until | Heard | Equip | Strand
Step = Request | Control
Steps = Iterable[Step]


class Story:
    """Steps that start from an empty database.

    CI plays those with `sample`. In a `chained` story each request builds on all before it, so only
    the first that differs is reported.
    """

    def __init__(
        self,
        name: str,
        steps: Steps,
        profile: Profile = "fake",
        sample: bool = True,
        chained: bool = False,
    ) -> None:
        self.name = name
        self.steps = tuple(each for step in steps for each in spelt_out(step))
        self.profile = profile
        self.sample = sample
        self.chained = chained

    @property
    def requests(self) -> list[Request]:
        return [step for step in self.steps if isinstance(step, Request)]

    def with_steps(self, steps: Steps) -> "Story":
        """The steps are taken as they are: each Until has its read already."""
        story = copy.copy(self)
        story.steps = tuple(steps)
        return story


def spelt_out(step: Step) -> Steps:
    return (step, get(f"/v1/nodes/{step.node}")) if isinstance(step, Until) else (step,)


def given(steps: Steps) -> Steps:
    """Marks a story's set-up. Were Ironic to refuse it, the sides would agree and show nothing."""
    return [changed(step, needed=True) if isinstance(step, Request) else step for step in steps]


class Options(TypedDict, total=False):
    # The minor version, the header's whole text, or None for no header. The default is LATEST.
    at: int | str | None
    # None removes a header.
    headers: Mapping[str, str | None]
    # {"port": "ports/0/uuid"} makes that part of the reply `<port>` in later requests.
    keep: Mapping[str, str]


def request(method: str, path: str, body: Json = None, **options: Unpack[Options]) -> Request:
    """A body of bytes is sent as it is, None sends no body, and anything else goes as JSON."""
    at = options.get("at", LATEST)
    headers = {
        VERSION_HEADER: f"1.{at}" if isinstance(at, int) else at,
        "Content-Type": None if body is None else "application/json",
        **options.get("headers", {}),
    }
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    sent = {name: value for name, value in headers.items() if value is not None}
    return Request(method, path, sent, data, options.get("keep", {}))


def get(path: str, **options: Unpack[Options]) -> Request:
    return request("GET", path, **options)


def post(path: str, body: Json = None, **options: Unpack[Options]) -> Request:
    return request("POST", path, body, **options)


def put(path: str, body: Json = None, **options: Unpack[Options]) -> Request:
    return request("PUT", path, body, **options)


def patch(path: str, body: Json = None, **options: Unpack[Options]) -> Request:
    return request("PATCH", path, body, **options)


def delete(path: str, body: Json = None, **options: Unpack[Options]) -> Request:
    return request("DELETE", path, body, **options)


def add(path: str, value: Json) -> Json:
    return {"op": "add", "path": path, "value": value}


def replace(path: str, value: Json) -> Json:
    return {"op": "replace", "path": path, "value": value}


def remove(path: str) -> Json:
    return {"op": "remove", "path": path}


def uid(number: int) -> str:
    """A UUID of the story's own choice. It has a letter, so that its case can matter."""
    return f"aaaaaaaa-0000-4000-8000-{number:012d}"


def enroll(number: int, **fields: Json) -> Request:
    """Makes the fake-hardware node `uid(number)`, called `n<number>`."""
    node = {"uuid": uid(number), "name": f"n{number}", "driver": "fake-hardware"}
    return post("/v1/nodes", {**node, **fields})


def verb(node: str, target: str, at: int = LATEST, **fields: Json) -> Request:
    return put(f"/v1/nodes/{node}/states/provision", {"target": target, **fields}, at=at)
