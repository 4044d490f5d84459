"""Plays a story on one side."""

import json
from dataclasses import replace
from typing import Protocol

from rig.differential.story import PLACEHOLDER, Control, Request, Story
from rig.differential.wire import Reply, send
from rig.processes import RigError

# What a kept value becomes if the reply lacks it. That reply is the difference to report.
MISSING = "missing"


class Side(Protocol):
    url: str

    def begin(self) -> dict[str, str]:
        """Empties the database. Returns this side's values for the placeholders, such as URLs."""

    def settle(self) -> None:
        """Returns once Ironic's own work is done: each node is at rest or waits for its agent."""

    def control(self, step: Control) -> None: ...


def play(story: Story, side: Side) -> list[Reply]:
    """One reply for each request, with the side's own values turned back into placeholders."""
    own = {"ironic": side.url, **side.begin()}
    kept: dict[str, str] = {}
    replies = []
    for step in story.steps:
        try:
            if not isinstance(step, Request):
                side.control(step)
                continue
            reply = send(side.url, filled(step, own | kept))
            if step.method != "GET":
                side.settle()
        except RigError as error:
            raise RigError(f"{story.name}, at {str(step)[:300]}: {error}") from error
        for name, path in step.keep.items():
            kept[name] = part(reply, path).removeprefix(side.url)
        headers = {name: blanked(value, own) for name, value in reply.headers.items()}
        replies.append(Reply(reply.status, headers, blanked(reply.body, own)))
    return replies


def filled(request: Request, values: dict[str, str]) -> Request:
    def fill(text: str) -> str:
        return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)

    # Latin-1 carries any bytes through, valid UTF-8 or not.
    body = request.body and fill(request.body.decode("latin-1")).encode("latin-1")
    return replace(request, path=fill(request.path), body=body)


def blanked(text: str, values: dict[str, str]) -> str:
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        text = text.replace(value, f"<{name}>")
    return text


def part(reply: Reply, path: str) -> str:
    try:
        value = json.loads(reply.body)
        for key in path.split("/"):
            value = value[int(key) if isinstance(value, list) else key]
    except (ValueError, LookupError, TypeError):
        return MISSING
    return str(value)
