"""One HTTP exchange, with the path and headers sent exactly as given."""

import contextlib
import http.client
import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from rig.differential.story import Json, Request, request
from rig.processes import RigError

REPLY_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: str


def send(url: str, sent: Request) -> Reply:
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=REPLY_SECONDS)
    try:
        with contextlib.closing(connection):
            # A server may refuse a large body without reading it.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request(sent.method, sent.path, sent.body, sent.headers)
            reply = connection.getresponse()
            headers = {name.lower(): reply.getheader(name, "") for name in reply.headers}
            return Reply(reply.status, headers, reply.read().decode(errors="replace"))
    except (OSError, http.client.HTTPException) as error:
        raise RigError(f"{url} did not answer {str(sent)[:300]}: {error!r}") from error


def call(method: str, url: str, body: Json = None, **headers: str) -> Json:
    """A request of the rig's own, which must succeed."""
    parts = urlsplit(url)
    path = f"{parts.path}?{parts.query}" if parts.query else parts.path
    reply = send(url, request(method, path, body, at="latest", headers=headers))
    if reply.status >= 300:
        raise RigError(f"{method} {url} answered {reply.status}: {reply.body}")
    return json.loads(reply.body or "null")
