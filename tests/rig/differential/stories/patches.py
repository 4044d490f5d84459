"""JSON Patch itself: its shape, its operations and its paths."""

from collections.abc import Iterator

from rig.differential.stories import resources
from rig.differential.stories.resources import RESOURCES, TYPICAL, Resource
from rig.differential.story import (
    LATEST,
    Json,
    Steps,
    Story,
    add,
    get,
    given,
    patch,
    post,
    remove,
    replace,
)

START: Json = {"a": 1, "list": [1, 2], "inner": {"b": 2}, "a/b": 3, "m~n": 4, "a.b": 5}
SHAPES: tuple[Json, ...] = (
    None,
    [],
    {},
    b"null",
    [5],
    [{}],
    add("/extra/x", 1),
    [{"op": "add", "path": "/extra/x"}],
    [{"op": "replace", "path": "/extra/a"}],
    [{"op": "add", "value": 1}],
    [{"path": "/extra/x", "value": 1}],
    [add("/extra/x", 1) | {"colour": "red"}],
    [remove("/extra/a") | {"value": 1}],
    [{"op": "ADD", "path": "/extra/x", "value": 1}],
    [{"op": "test", "path": "/extra/a", "value": 1}],
    [{"op": "move", "path": "/extra/x", "from": "/extra/a"}],
    [{"op": "add", "path": 5, "value": 1}],
    [add("/extra/first", 1), remove("/extra/none")],
    [add("/extra/x", 1), replace("/extra/x", 2), remove("/extra/x")],
    [remove("/extra"), add("/extra/x", 1)],
    [remove("/extra"), add("/extra", {"x": 1})],
    [remove("/extra"), replace("/extra", {"x": 1})],
)
ODD_PATHS = ("", "/", "extra", "/extra/", "//extra", "/Extra", "/extra/a b", "/extra/é")
ESCAPED_PATHS = ("/extra/a~1b", "/extra/m~0n", "/extra/a~2", "/extra/a.b")
INNER_PATHS = (
    *(f"/extra/{key}" for key in ("new", "a", "a/b", "inner/b", "inner/new", "none/new")),
    *(f"/extra/list/{index}" for index in ("0", "2", "3", "-", "-1", "01", "x", "0/x")),
)
STEP_PATCHES = (
    [replace("/steps/0/step", "other")],
    [add("/steps/0/args/password", "p")],
    [add("/steps/0/colour", "red")],
    [replace("/steps/0/interface", "none")],
    [remove("/steps/0/args")],
    [remove("/steps/0/step")],
    [remove("/steps/0")],
    [replace("/steps/3/step", "other")],
    [add("/steps/-", {"interface": "raid", "step": "b", "args": {}, "priority": 9})],
    [add("/steps/0", {"interface": "raid", "step": "c", "args": {}, "order": 9})],
    [remove("/steps/1")],
)


def on_record(kind: Resource, patches: tuple[Json, ...], at: int = LATEST) -> Steps:
    yield from given(kind.setup)
    yield post(kind.path, kind.body(100) | ({"extra": START} if "extra" in kind.fields else {}))
    yield from (patch(kind.at(100), each, at=at) for each in patches)
    yield get(kind.at(100))


def at_paths(paths: tuple[str, ...]) -> tuple[Json, ...]:
    """Each patch starts from the same value."""
    edits = [each for path in paths for each in (add(path, 9), replace(path, 9), remove(path))]
    return tuple([replace("/extra", START), edit] for edit in edits)


def stories() -> Iterator[Story]:
    odd = tuple([add(path, 1)] for path in (*ODD_PATHS, *ESCAPED_PATHS))
    for kind in RESOURCES:
        yield Story(f"{kind.name}-shapes", on_record(kind, SHAPES + odd), sample=kind in TYPICAL)
        if kind.since < 98:
            yield Story(f"{kind.name}-paths-1.97", on_record(kind, odd, 97), sample=False)
        if "steps" in kind.fields:
            yield Story(f"{kind.name}-steps", on_record(kind, STEP_PATCHES))
    yield Story("inner-paths", on_record(resources.CHASSIS_LIST, at_paths(INNER_PATHS)))
    for at in (97, 98):
        yield Story(f"escapes-1.{at}", on_record(resources.NODES, at_paths(ESCAPED_PATHS), at))
