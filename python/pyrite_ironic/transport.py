"""One HTTP request, with its failures as the client's errors."""

from __future__ import annotations

import contextlib
import http.client
import json
import re
import ssl
from typing import Any
from urllib.parse import urlsplit

from pyrite_ironic.errors import PyriteError, Refused, TimedOut

__tracebackhide__ = True

# How long a simulator may be silent, beyond the time that a wait was given.
PATIENCE = 60.0
SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def patience(timeout: str) -> float | None:
    """The simulator judges a duration. One in units that are not known here gets no limit."""
    parts = re.findall(r"(\d+(?:\.\d+)?) *([a-z]+)", timeout)
    if all(unit in SECONDS for _, unit in parts):
        return PATIENCE + sum(float(number) * SECONDS[unit] for number, unit in parts)
    return None


def sentence_in(text: str) -> str:
    """The admin API, Ironic and Ironic's login each wrap theirs in a way of their own."""
    found: Any = text
    with contextlib.suppress(ValueError):
        found = json.loads(text)
    if isinstance(found, dict):
        for key in ("error", "error_message", "faultstring", "message"):
            if key in found:
                inner = found[key]
                return sentence_in(inner if isinstance(inner, str) else json.dumps(inner))
    return text.strip()


def exchange(
    method: str,
    url: str,
    body: object,
    headers: dict[str, str],
    tls: ssl.SSLContext | None,
    seconds: float | None,
) -> tuple[Any, http.client.HTTPMessage]:
    """Gives the reply's JSON and headers. It uses no proxy, and follows no redirect."""
    parts = urlsplit(url)
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=seconds, context=tls)
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=seconds)
    )
    data = None if body is None else json.dumps(body).encode()
    try:
        with contextlib.closing(connection):
            connection.request(
                method, target, data, {"Content-Type": "application/json", **headers}
            )
            reply = connection.getresponse()
            text = reply.read().decode(errors="replace")
    except (OSError, http.client.HTTPException) as error:
        raise PyriteError(f"{method} {url} got no answer: {error}") from None
    if reply.status >= 300:
        kind = TimedOut if reply.status == 408 else Refused
        raise kind(f"{method} {target}", reply.status, sentence_in(text))
    try:
        return json.loads(text) if text else None, reply.headers
    except ValueError:
        raise PyriteError(f"{method} {url} was not answered with JSON: {text[:80]!r}") from None
