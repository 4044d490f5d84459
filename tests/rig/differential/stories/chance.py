"""Seeded random sequences over a few records of every kind."""

from collections.abc import Callable, Iterator
from random import Random

from rig.differential.stories import resources
from rig.differential.stories.resources import RESOURCES, Resource
from rig.differential.stories.verbs import MARKS, POWER, STATES, VERBS, move
from rig.differential.story import (
    LATEST,
    Json,
    Request,
    Steps,
    Story,
    add,
    delete,
    get,
    given,
    patch,
    post,
    put,
    remove,
    replace,
    uid,
)

SEEDS, SAMPLED_SEEDS, LENGTH = 20, 2, 120
NODES = (1, 2)
RECORDS = (100, 101, 102)
# The ways to a state come up more often than the verbs that are mostly refused.
MOVES = (*VERBS, *(how for way, _ in STATES.values() for how in way), "deleted", "provide")


class Dice(Random):
    def version(self, since: int = 1) -> int:
        return LATEST if self.random() < 0.7 else self.randint(max(since - 2, 1), LATEST)

    def kind(self) -> Resource:
        return self.choice((*RESOURCES, resources.NODES, resources.NODES, resources.PORTS))

    def record(self, kind: Resource) -> str:
        return kind.at(self.choice(NODES + RECORDS[:1] if kind is resources.NODES else RECORDS))

    def node(self) -> str:
        return uid(self.choice(NODES))

    def field(self, kind: Resource) -> tuple[str, Json]:
        # A generated UUID would sort differently on each side.
        name = self.choice([name for name in kind.fields if name != "uuid"])
        field = kind.fields[name]
        return name, field.good if self.random() < 0.8 else self.choice(field.others)


def create(dice: Dice) -> Request:
    kind = dice.kind()
    body = kind.body(dice.choice(RECORDS)) | dict(
        dice.field(kind) for _ in range(dice.randint(0, 2))
    )
    if kind is resources.ALLOCATIONS:
        # Ironic picks at random among the nodes that fit.
        body["candidate_nodes"] = [dice.node()]
    return post(kind.path, body, at=dice.version(kind.since))


def edit(dice: Dice) -> Request:
    kind, edits = dice.kind(), []
    for _ in range(dice.choice((1, 1, 2, 3))):
        name, value = dice.field(kind)
        path = f"/{name}/a" if isinstance(value, dict) and dice.random() < 0.3 else f"/{name}"
        edits.append(dice.choice((add(path, value), replace(path, value), remove(path))))
    return patch(dice.record(kind), edits, at=dice.version(kind.since))


def browse(dice: Dice) -> Request:
    kind = dice.kind()
    names = [*kind.fields, *kind.shown]
    options = [
        f"fields={','.join(dice.sample(names, 2))}",
        f"sort_key={dice.choice(list(kind.fields))}",
        "sort_dir=desc",
        f"limit={dice.randint(1, 3)}",
        f"marker={uid(dice.choice(RECORDS))}",
        "detail=true",
    ]
    query = "&".join(dice.sample(options, dice.randint(0, 3)))
    return get(f"{kind.path}?{query}", at=dice.version(kind.since))


def mark(dice: Dice) -> Request:
    node = f"/v1/nodes/{dice.node()}"
    return dice.choice(
        (
            put(f"{node}/states/power", {"target": dice.choice(POWER)}, at=dice.version()),
            put(f"{node}/states/power", {"target": "power off"}),
            patch(node, [add(f"/{dice.choice(list(MARKS))}", dice.random() < 0.5)]),
            patch(node, [add("/resource_class", "none")]),
            put(f"{node}/maintenance", {"reason": "chance"}),
            delete(f"{node}/maintenance"),
            put(f"{node}/traits/CUSTOM_A"),
            delete(f"{node}/allocation"),
        )
    )


WEIGHTS: dict[Callable[[Dice], Request], int] = {
    create: 5,
    edit: 6,
    browse: 2,
    mark: 3,
    lambda dice: move(dice.node(), dice.choice(MOVES), dice.version()): 6,
    lambda dice: get(f"/v1/nodes/{dice.node()}", at=dice.version()): 2,
    lambda dice: delete(dice.kind().at(dice.choice(RECORDS)), at=dice.version()): 1,
}


def sequence(seed: int) -> Steps:
    dice = Dice(seed)
    yield from given([*resources.NODES.setup, *resources.PORTGROUP_PAIR, *resources.POWER_OFF])
    yield from given(post(kind.path, kind.body(RECORDS[0])) for kind in RESOURCES)
    for action in dice.choices(list(WEIGHTS), list(WEIGHTS.values()), k=LENGTH):
        yield action(dice)
    for kind in RESOURCES:
        yield get(kind.path if kind is resources.ALLOCATIONS else f"{kind.path}?detail=true")


def stories() -> Iterator[Story]:
    for seed in range(SEEDS):
        yield Story(f"{seed:02d}", sequence(seed), sample=seed < SAMPLED_SEEDS, chained=True)
