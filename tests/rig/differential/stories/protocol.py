"""Discovery, version headers, content types, odd paths and odd bodies."""

from collections.abc import Iterator

from rig.differential.stories import lab
from rig.differential.stories.resources import RESOURCES
from rig.differential.story import (
    LATEST,
    Json,
    Steps,
    Story,
    delete,
    enroll,
    get,
    patch,
    post,
    put,
    request,
)

STANDARD = "OpenStack-API-Version"
VERSIONS = (
    *("latest", "LATEST", "1.0", f"1.{LATEST + 1}", "2.1", "0.5", "1", "1.", ".5", "1.5.1", "1.x"),
    *("", "1.05", "01.5", "1.-1", "+1.+5", "1. 5", "1.1_0", "v1.5", "1.5, 1.6", "1.latest"),
    "1.99999999999999999999",
)
STANDARD_VERSIONS = (
    *("baremetal 1.50", "baremetal latest", "BareMetal 1.50", "baremetal   1.50", "baremetal"),
    *("compute 2.1", "compute 2.1, baremetal 1.50", "baremetal 1.50,baremetal 1.60", "1.50"),
    *("baremetal 1.999", "baremetal x", ""),
)
PATHS = (
    *("/", "/v1", "/v1/", "/v1.json", "/v2", "/v2/nodes", "/V1", "/v1/Nodes", "/v1/v1", "/none"),
    *("/v1/none", "/v1/none/more", "/v1//", "/v1//nodes", "/v1/nodes//", "/v1/nodes//n1", "/nodes"),
    *("/v1/nodes/n1//states", "/v1/nodes/n1%2Fstates", "/v1/%6Eodes", "/v1/nodes.xml", "/v1?a=b"),
    *("/v1/nodes/n1.xml", "/v1/nodes/%FF", "/v1/nodes/%", "/v1/nodes/.", "/v1/nodes/n1/none"),
    *("/v1/nodes/n1/management", "/v1/nodes/n1/states/none", "/v1/nodes/states", "/v1/nodes/ports"),
    *("/v1/nodes/maintenance", "/v1/nodes/traits", "/v1/nodes?", "/v1/nodes?&", "/v1/nodes?limit"),
    *("/v1/nodes?owner=%FF", "/v1/nodes?limit=1;sort_dir=desc", "/healthcheck", "/v1/volume/none"),
)
ACCEPTS = (
    *("application/json", "*/*", "application/*", "text/html", "text/plain", "application/xml"),
    *("text/html, application/json;q=0.1", "application/json;q=0", "nonsense", ""),
)
CONTENT_TYPES = (
    *(None, "application/json; charset=utf-8", "APPLICATION/JSON", "application/json-patch+json"),
    *("text/plain", "application/xml", "application/x-www-form-urlencoded"),
)
BODIES = (b"", b"{", b"null", b"[]", b'"text"', b"5", b"{}", b'{"a": "\xff"}', b"{} {}")
ODD_JSON = (
    b'{"description": "a", "description": "b"}',
    b'\xef\xbb\xbf{"description": "marked"}',
    b'{"description": "\\ud83d\\ude00 \\u0000"}',
    b'{"extra": {"a": 1e3, "b": -0.0, "c": 1.0, "d": 18446744073709551615}}',
    b" \n{} \n",
    b"{'description': 'a'}",
    b'{"description": "a",}',
)
MEBIBYTE = 1 << 20


def discovery() -> Steps:
    """The links of /v1 grow with the version."""
    for at in (None, 1, 21, 22, 23, 31, 32, 48, 49, 51, 52, 53, 54, 55, 81, 82, 83, 84, 91, 92):
        yield get("/v1", at=at)
    yield from (get("/v1", at=at) for at in (95, 96, 106, 107))
    yield from (get("/", at=at) for at in (None, 107, "9.9", "x"))


def version_headers() -> Steps:
    yield from (get("/v1/chassis", at=at) for at in VERSIONS)
    for value in STANDARD_VERSIONS:
        yield get("/v1/chassis", at=None, headers={STANDARD: value})
        yield get("/v1/chassis", at=20, headers={STANDARD: value})
    for path in ("/v1", "/v1/none", "/none", "/nodes", "/v1/nodes/none"):
        yield from (get(path, at=at) for at in ("1.999", "x", None, 106))
    yield post("/v1/chassis", b"{", at="1.999")


def request_headers() -> Steps:
    for accept in ACCEPTS:
        for path in ("/", "/v1/chassis", "/v1/none", "/v1/nodes/none"):
            yield get(path, headers={"Accept": accept})
    for value in (f"req-{lab.NOWHERE}", "mine"):
        yield get("/v1/chassis", headers={"X-OpenStack-Request-Id": value})
    yield get("/v1", headers={"Host": "ironic.test:1234"})
    yield get("/v1", headers={"X-Forwarded-Proto": "https", "X-Forwarded-Host": "ironic.test"})
    yield get("/v1/chassis", headers={"X-Auth-Token": "any", "Origin": "http://ironic.test"})
    yield request("OPTIONS", "/v1/chassis", headers={"Origin": "http://ironic.test"})
    yield request("TRACE", "/v1/chassis")


def content_types() -> Steps:
    yield enroll(1)
    for each in CONTENT_TYPES:
        headers = {"Content-Type": each}
        yield post("/v1/chassis", {"description": "a"}, headers=headers)
        yield patch("/v1/nodes/n1", [], headers=headers)
        yield put("/v1/nodes/n1/states/power", {"target": "power on"}, headers=headers)
        yield put("/v1/nodes/n1/maintenance", {"reason": each}, headers=headers)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    yield put("/v1/nodes/n1/states/power", b"target=power+off", headers=form)
    yield get("/v1/nodes/n1")


def paths() -> Steps:
    yield enroll(1)
    yield from (get(path) for path in PATHS)
    for method in ("POST", "DELETE"):
        yield from (request(method, path) for path in ("/none", "/v1/none", "/v1/nodes/n1/none"))
    yield enroll(2, name="n2.json")
    for at in (90, 91):
        for path in ("n1.json", "n2.json", "n2.json.json", "n2", "n2.json/states", "n1.json/"):
            yield get(f"/v1/nodes/{path}", at=at)
        yield patch("/v1/nodes/n2.json", [], at=at)


def nested(depth: int) -> Json:
    return {"a": nested(depth - 1)} if depth else 1


def sized(size: int) -> bytes:
    return b"{}".ljust(size)


def bodies() -> Steps:
    yield enroll(1)
    for body in BODIES:
        yield from (post(kind.path, body) for kind in RESOURCES)
        yield post("/v1/events", body)
        for path in ("states/power", "states/provision", "maintenance", "traits"):
            yield put(f"/v1/nodes/n1/{path}", body)
        yield request("GET", "/v1/shards", body)
        yield delete("/v1/nodes/n1/maintenance", body)
    yield from (post("/v1/chassis", body) for body in ODD_JSON)
    # Ironic merges a body's keys with the query's.
    yield request("GET", "/v1/nodes", {"fields": "name"})
    yield put("/v1/nodes/n1/states/power?target=power%20on")
    yield put("/v1/nodes/n1/states/power?target=power%20on", {"target": "power off"})
    yield get("/v1/nodes/n1/states")


def limits() -> Steps:
    yield enroll(1)
    yield from (post("/v1/chassis", {"extra": nested(depth)}) for depth in (24, 25, 200))
    yield post("/v1/chassis", {"description": "[" * 30})
    yield post("/v1/none", nested(26), at="x")
    yield from (post("/v1/chassis", sized(size)) for size in (MEBIBYTE, MEBIBYTE + 1))
    yield put("/v1/nodes/n1/states/provision", sized(MEBIBYTE + 1))
    yield post("/v1/continue_inspection", sized(MEBIBYTE + 1))


def stories() -> Iterator[Story]:
    for each in (discovery, version_headers, request_headers, content_types, paths, bodies, limits):
        yield Story(each.__name__.replace("_", "-"), each())
