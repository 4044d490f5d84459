"""The admin API of a simulator, or of one of its sandboxes."""

from __future__ import annotations

import contextlib
import ssl
import uuid
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote, urlencode, urlsplit

from pyrite_ironic import models
from pyrite_ironic.errors import PyriteError, Refused
from pyrite_ironic.transport import PATIENCE, exchange, patience

if TYPE_CHECKING:
    from typing import Unpack

# pytest then shows a failure at the test's own line.
__tracebackhide__ = True


def segment(name: str) -> str:
    return quote(name, safe="")


class World:
    """A simulator or a sandbox. `url` is Ironic's endpoint, for the code under test.

    Durations are written like "250ms", "2s" or "5m". Replies are plain dictionaries.
    """

    def __init__(
        self, url: str, *, token: str | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        """Attaches to one that is running. `token` is the admin API's."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise PyriteError("a simulator's URL looks like http://127.0.0.1:6385, with no login")
        # A token that was read from its file ends with a newline.
        self.url, self._token, self._tls = url.rstrip("/"), token and token.strip(), tls

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"

    def admin(self, method: str, route: str, body: object = None, /, **query: object) -> Any:
        """Calls any route below /admin/."""
        given = {
            key: str(value).lower() if isinstance(value, bool) else value
            for key, value in query.items()
            if value is not None
        }
        url = f"{self.url}/admin/{route}" + (f"?{urlencode(given)}" if given else "")
        seconds = patience(str(given.get("timeout", "")))
        return exchange(method, url, body, self._login(), self._tls, seconds)[0]

    def _login(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}

    def ironic(self, method: str, path: str, body: object = None) -> Any:
        """Calls a path of Ironic's API, such as /v1/nodes, at its newest microversion."""
        url, newest = f"{self.url}/{path.lstrip('/')}", {"X-OpenStack-Ironic-API-Version": "latest"}
        return exchange(method, url, body, newest, self._tls, PATIENCE)[0]

    @contextlib.contextmanager
    def sandbox(self, **lab: Unpack[models.Config]) -> Iterator[World]:
        """A world of its own, with nodes, rules and a clock that no other test sees."""
        name = uuid.uuid4().hex[:12]
        self.admin("PUT", f"sandboxes/{name}", lab)
        try:
            # The reply's own URL follows --public-url, which may not lead here.
            yield World(f"{self.url}/sandboxes/{name}", token=self._token, tls=self._tls)
        finally:
            self.admin("DELETE", f"sandboxes/{name}")

    def add_rule(self, **rule: Unpack[models.Rule]) -> AddedRule:
        """The rule is in force at once. As a context manager, it ends with the block."""
        return AddedRule(self, self.admin("POST", "rules", rule)["id"])

    def pause(self, *, times: int | None = None, **when: Unpack[models.When]) -> AddedRule:
        """Holds a node's work, or a request, until the rule is removed."""
        return self.add_rule(when=when, then={"pause": True}, times=times)

    def delay(self, by: str, *, times: int | None = None, **when: Unpack[models.When]) -> AddedRule:
        """Slows a node's work, or a request, by simulated time."""
        return self.add_rule(when=when, then={"delay": by}, times=times)

    def fail(
        self, error: str, *, times: int | None = None, **when: Unpack[models.When]
    ) -> AddedRule:
        """Ends a node's work with `error` in its `last_error`."""
        return self.add_rule(when=when, then={"fail": error}, times=times)

    def refuse(
        self,
        status: int,
        *,
        applied: bool = False,
        times: int | None = None,
        **when: Unpack[models.When],
    ) -> AddedRule:
        """Answers requests with `status`; with `applied`, after performing them."""
        return self.add_rule(when=when, then={"status": status, "applied": applied}, times=times)

    def drop(
        self, *, applied: bool = False, times: int | None = None, **when: Unpack[models.When]
    ) -> AddedRule:
        """Closes the connections of requests; with `applied`, after performing them."""
        return self.add_rule(when=when, then={"drop": True, "applied": applied}, times=times)

    def rules(self) -> list[models.ActiveRule]:
        return list(self.admin("GET", "rules")["rules"])

    def resume(self, node: str) -> None:
        """Releases one node from its pauses and delays, and keeps the rules."""
        self.admin("POST", f"nodes/{segment(node)}/resume")

    def held_requests(self) -> list[models.HeldRequest]:
        return list(self.admin("GET", "requests")["requests"])

    def release(self, request: int) -> None:
        """Lets the held request with this ID through, and keeps the rules."""
        self.admin("POST", f"requests/{request}/release")

    def wait(self, **conditions: Unpack[models.Wait]) -> dict[str, Any]:
        """Gives the node as it was when all conditions held, or raises TimedOut."""
        return dict(self.admin("GET", "wait", **conditions) or {})

    def seq(self) -> int:
        """The number of the journal's newest entry, for the `after` of a later wait."""
        url = f"{self.url}/admin/clock"
        return int(exchange("GET", url, None, self._login(), self._tls, PATIENCE)[1]["Pyrite-Seq"])

    def journal(self, node: str | None = None, after: int | None = None) -> list[models.Entry]:
        return list(self.admin("GET", "journal", node=node, after=after)["entries"])

    def nodes(self) -> list[models.NodeRow]:
        return list(self.admin("GET", "nodes")["nodes"])

    def node(self, name: str) -> dict[str, Any]:
        """The node with all of Ironic's fields. No rule acts on this read."""
        return dict(self.admin("GET", f"nodes/{segment(name)}"))

    def servers(self) -> list[models.Server]:
        return list(self.admin("GET", "servers")["servers"])

    def server(self, name: str) -> models.Server:
        """The hardware with this ID, or behind the node of this name."""
        return cast(models.Server, self.admin("GET", f"servers/{segment(name)}"))

    def add_server(self, **server: Unpack[models.ServerSpec]) -> models.Server:
        return cast(models.Server, self.admin("POST", "servers", server))

    def change_server(self, name: str, /, **change: Unpack[models.ServerSpec]) -> models.Server:
        return cast(models.Server, self.admin("PATCH", f"servers/{segment(name)}", change))

    def clock(self, mode: str | None = None) -> models.Clock:
        """Reads the clock, or sets it to "real", "manual", "auto" or a speed such as "60x"."""
        reply = self.admin("PUT", "clock", {"mode": mode}) if mode else self.admin("GET", "clock")
        return cast(models.Clock, reply)

    def advance(self, by: str) -> models.Clock:
        """Moves a manual clock by a duration, to the "next" deadline, or until it is "idle"."""
        key = "until" if by in ("next", "idle") else "by"
        return cast(models.Clock, self.admin("POST", "clock/advance", {key: by}))

    def configure(self, **settings: Unpack[models.SettingsPatch]) -> models.Settings:
        return cast(models.Settings, self.admin("PATCH", "config", settings))

    def restart(self, **how: Unpack[models.Restart]) -> None:
        """Restarts Ironic. The servers stay as they are."""
        self.admin("POST", "restart", how)

    def snapshot(self) -> models.Snapshot:
        return cast(models.Snapshot, self.admin("GET", "snapshot"))

    def restore(self, snapshot: models.Snapshot) -> None:
        self.admin("PUT", "snapshot", snapshot)


class AddedRule:
    """A rule in force. Leaving its `with` block removes it, which releases what it holds."""

    def __init__(self, world: World, number: int) -> None:
        self._world, self.id = world, number

    def __enter__(self) -> AddedRule:
        return self

    def __exit__(self, *_failure: object) -> None:
        self.remove()

    @property
    def hits(self) -> int:
        """How often it has fired."""
        return int(self._world.admin("GET", f"rules/{self.id}")["hits"])

    def wait(self, hits: int = 1, timeout: str | None = None) -> None:
        """Returns once it has fired this often, or raises TimedOut."""
        self._world.wait(rule=str(self.id), hits=hits, timeout=timeout)

    def remove(self) -> None:
        """Does nothing if it has gone already."""
        try:
            self._world.admin("DELETE", f"rules/{self.id}")
        except Refused as refusal:
            if refusal.status != 404:
                raise
