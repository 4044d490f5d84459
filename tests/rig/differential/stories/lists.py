"""Every collection: `fields`, `detail`, sorting and paging."""

from collections.abc import Iterator

from rig.differential.stories.lab import NOWHERE
from rig.differential.stories.resources import (
    ALLOCATIONS,
    NODES,
    RESOURCES,
    RUNBOOKS,
    TYPICAL,
    Resource,
)
from rig.differential.story import Json, Steps, Story, add, get, given, patch, post, uid

# For each field that has it, the values of four records: out of order, with a tie or a null.
TEXTS = ("b", None, "B", "a")
VARIED: dict[str, tuple[Json, ...]] = {
    **dict.fromkeys(("description", "owner", "lessee", "shard", "category", "vendor"), TEXTS),
    **dict.fromkeys(("maintenance", "pxe_enabled", "public"), (True, False, True, False)),
    "name": ("CUSTOM_B", "CUSTOM_10", "CUSTOM_9", "CUSTOM_A"),
    "resource_class": ("b", "a", "b", "a"),
    "priority": (10, 9, 10, 0),
    "node_uuid": (uid(2), uid(1), uid(2), uid(1)),
}
NUMBERS = (103, 101, 104, 102)
WITH_DETAIL_PATH = ("chassis", "nodes", "portgroups", "ports")
QUERIES = (
    *(f"limit={each}" for each in ("0", "-1", "x", "", "1.5", "%202", "1001", "4", "1&limit=2")),
    *(f"marker={each}" for each in (uid(101), uid(102), uid(101).upper(), NOWHERE, "CUSTOM_B", "")),
    *(f"sort_dir={each}" for each in ("desc", "DESC", "up", "")),
    *(f"detail={each}&limit=1" for each in ("true", "False", "1", "maybe", "")),
    *(f"fields={each}&limit=1" for each in ("", ",", "UUID,%20uuid", "uuid&fields=created_at")),
    "fields=uuid&detail=true",
    "fields=uuid&detail=false",
    "fields=created_at,updated_at&limit=2",
    "sort_key=",
    "sort_key=uuid,id",
    "project=p",
    "colour=red",
)


def filled(kind: Resource) -> Steps:
    yield from given(kind.setup)
    for index, number in enumerate(NUMBERS):
        varied = {name: each[index] for name, each in VARIED.items() if name in kind.fields}
        # Without authentication, a node or a runbook can get an owner only by a patch.
        later = [add("/owner", varied.pop("owner"))] if kind in (NODES, RUNBOOKS) else []
        yield from given([post(kind.path, kind.body(number) | varied)])
        if later and not varied.get("public"):
            yield from given([patch(kind.at(number), later)])
    if "extra" in kind.fields:
        yield patch(kind.at(101), [add("/extra/a", 1)])


def paging(kind: Resource) -> Steps:
    yield from filled(kind)
    yield from (get(f"{kind.path}?{query}") for query in QUERIES)
    detail = ["/detail?limit=3"] if kind.path.endswith(WITH_DETAIL_PATH) else []
    for start in ("?limit=2", "?limit=3&sort_key=uuid&sort_dir=desc", *detail):
        yield get(kind.path + start, keep={"next": "next"})
        yield get("<next>")
    for query in ("fields=uuid", "detail=true", "sort_key=colour"):
        yield get(f"{kind.path}/detail?{query}")
        yield get(f"{kind.at(101)}?{query}")
    for query, since in (("fields=uuid", 8), ("detail=true&limit=1", 43), ("detail=false", 43)):
        for at in sorted({max(since - 1, kind.since), max(since, kind.since)}):
            yield get(f"{kind.path}?{query}", at=at)
    yield get(kind.path, at=kind.since)


def sorting(kind: Resource) -> Steps:
    yield from filled(kind)
    for name in (*kind.fields, *kind.shown):
        # The sides word their errors differently, and so would sort them differently.
        if (kind, name) != (ALLOCATIONS, "last_error"):
            yield get(f"{kind.path}?sort_key={name}&fields=uuid")
        yield get(f"{kind.path}?fields={name}&limit=1")
        if name in VARIED or name in ("updated_at", "instance_uuid"):
            for rest in (f"desc&marker={uid(103)}", f"asc&marker={uid(101)}", "desc&limit=3"):
                yield get(f"{kind.path}?sort_key={name}&fields=uuid&sort_dir={rest}")


def stories() -> Iterator[Story]:
    for kind in RESOURCES:
        yield Story(f"{kind.name}-paging", paging(kind), sample=kind in TYPICAL)
        yield Story(f"{kind.name}-sorting", sorting(kind), sample=kind in TYPICAL)
