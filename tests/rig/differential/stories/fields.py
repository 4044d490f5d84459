"""Every field of every resource: at creation, in a patch, and on both sides of its version."""

import itertools
from collections.abc import Iterator

from rig.differential.stories.resources import NODES, PORTS, RESOURCES, RULES, TYPICAL, Resource
from rig.differential.stories.values import without
from rig.differential.story import (
    Steps,
    Story,
    add,
    delete,
    get,
    given,
    patch,
    post,
    remove,
    replace,
)


def creation(kind: Resource) -> Steps:
    yield from given(kind.setup)
    numbers = itertools.count(100)
    for key in kind.body(0):
        yield post(kind.path, without(kind.body(next(numbers)), key))
    for name, field in kind.fields.items():
        for value in field.values:
            yield post(kind.path, kind.body(next(numbers)) | {name: value})
    for name in kind.shown:
        yield post(kind.path, kind.body(next(numbers)) | {name: None})


def patching(kind: Resource) -> Steps:
    """Each field has a record of its own, so that one difference does not spread."""
    yield from given(kind.setup)
    for number, (name, field) in enumerate(kind.fields.items(), 100):
        yield from given([post(kind.path, kind.body(number))])
        record, path = kind.at(number), f"/{name}"
        for value in field.others[:1] if name == "uuid" else field.others:
            yield patch(record, [replace(path, value)])
        yield patch(record, [add(path, field.good)])
        yield patch(record, [remove(path)])
        yield get(record)
        yield delete(record)
    yield post(kind.path, kind.body(99))
    for name in kind.shown:
        yield patch(kind.at(99), [replace(f"/{name}", None)])


def versions(kind: Resource) -> Steps:
    yield from given(kind.setup)
    numbers = itertools.count(100)
    yield post(kind.path, kind.body(99), at=kind.since)
    since = {name: field.since for name, field in kind.fields.items()} | dict(kind.shown)
    changes = {at for first in since.values() if first > kind.since for at in (first - 1, first)}
    for at in sorted({kind.since, *changes}):
        yield get(kind.at(99), at=at)
    for name, first in since.items():
        for at in (first - 1, first) if first > kind.since else ():
            yield get(f"{kind.at(99)}?fields={name}", at=at)
            yield get(f"{kind.path}?sort_key={name}&limit=1&fields={name}", at=at)
            if field := kind.fields.get(name):
                made, patched = next(numbers), next(numbers)
                yield post(kind.path, kind.body(made) | {name: field.good}, at=at)
                yield delete(kind.at(made))
                yield post(kind.path, kind.body(patched) | {name: None}, at=at)
                yield patch(kind.at(99), [add(f"/{name}", field.good)], at=at)
                yield patch(kind.at(99), [remove(f"/{name}")], at=at)
        if first > kind.since:
            yield get(f"{kind.path}?sort_key={name}&limit=1", at=first - 1)


def idents(kind: Resource) -> Steps:
    """The ways to name one record."""
    yield from given(kind.setup)
    name = {"name": "CUSTOM_NAME"} if "name" in kind.fields else {}
    yield post(kind.path, kind.body(100) | name)
    yield post(kind.path, kind.body(101) | name)
    uuid = kind.body(100)["uuid"]
    spellings = (uuid.upper(), uuid.replace("-", ""), f"urn:uuid:{uuid}", "1", "%C3%A9", "a" * 256)
    for ident in (*spellings, "CUSTOM_NAME", "custom_name", "CUSTOM%5FNAME"):
        yield get(f"{kind.path}/{ident}?fields=uuid")
    for ident in ("CUSTOM_NAME", "a%20b", "detail"):
        yield patch(f"{kind.path}/{ident}", [])
        yield delete(f"{kind.path}/{ident}")
    yield delete(kind.at(100))
    yield get(kind.at(100))


def stories() -> Iterator[Story]:
    # Each patch takes Ironic 20 ms, and the last two aspects send hundreds.
    sampled = {creation: TYPICAL, idents: TYPICAL, patching: (NODES, RULES), versions: (PORTS,)}
    for kind in RESOURCES:
        for aspect, kinds in sampled.items():
            yield Story(f"{kind.name}-{aspect.__name__}", aspect(kind), sample=kind in kinds)
