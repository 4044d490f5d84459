"""A JSON client that keeps one connection for each thread."""

import http.client
import json
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from urllib.parse import urlsplit

from rig.processes import RigError

Json = Any
Item = TypeVar("Item")
REPLY_SECONDS = 120
# As many as the operator works on at once.
AT_ONCE = 16


class Api:
    def __init__(self, url: str, headers: Mapping[str, str], ca: str | None = None) -> None:
        self.url, self.headers = url, dict(headers)
        self.trust = ssl.create_default_context(cafile=ca) if ca else None
        self.own = threading.local()

    def connect(self) -> http.client.HTTPConnection:
        address = urlsplit(self.url).netloc
        if self.trust:
            return http.client.HTTPSConnection(address, timeout=REPLY_SECONDS, context=self.trust)
        return http.client.HTTPConnection(address, timeout=REPLY_SECONDS)

    def send(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        merges = method == "PATCH" and (body or b"").startswith(b"{")
        kind = "application/merge-patch+json" if merges else "application/json"
        # The server may have closed a connection that was idle, or been restarted since.
        for is_new in (not hasattr(self.own, "connection"), True):
            if is_new:
                self.own.connection = self.connect()
            try:
                self.own.connection.request(
                    method, path, body, {**self.headers, "Content-Type": kind}
                )
                reply = self.own.connection.getresponse()
                return reply.status, reply.read()
            except (OSError, http.client.HTTPException) as error:
                if is_new:
                    raise RigError(f"{self.url} did not answer {method} {path}") from error
        raise AssertionError

    def call(self, method: str, path: str, body: Json = None) -> Json:
        status, reply = self.send(method, path, None if body is None else json.dumps(body).encode())
        if status >= 300:
            raise RigError(f"{method} {path} answered {status}: {reply[:500]!r}")
        return json.loads(reply or "null")

    def get(self, path: str) -> Json:
        return self.call("GET", path)


def ironic_at(url: str) -> Api:
    return Api(url, {"X-OpenStack-Ironic-API-Version": "1.110"})


def for_each(items: Iterable[Item], work: Callable[[Item], object]) -> None:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(work, items))


def wait_until_none(what: str, left: Callable[[], object], seconds: float, pause: float) -> None:
    """`left` gives what is still amiss."""
    deadline = time.monotonic() + seconds
    while amiss := left():
        if time.monotonic() > deadline:
            raise RigError(f"waited {seconds} s for {what}; left: {amiss!s:.3000}")
        time.sleep(pause)
