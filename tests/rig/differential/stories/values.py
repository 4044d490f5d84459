"""For each kind of field, the values at its edges: right, doubtful and wrong."""

from dataclasses import dataclass

from rig.differential.stories.lab import NOWHERE
from rig.differential.story import Json


@dataclass(frozen=True)
class Field:
    good: Json
    others: tuple[Json, ...]
    since: int = 1

    @property
    def values(self) -> tuple[Json, ...]:
        return self.good, *self.others


SECRETS: Json = {
    "plain": 1,
    "ipmi_password": "a",
    "Token": 7,
    "snmp_auth_key": "b",
    "image_url": "<ironic>/image",
    "configdrive": "c",
    "inner": {"secret": "d", "list": [{"password": "e"}]},
    "line": "--password hunter2 and password=f",
}


def text(*more: Json, since: int = 1, longest: int = 255, good: str = "Some text é") -> Field:
    return Field(good, (None, "", 5, True, ["a"], "x" * longest, "y" * (longest + 1), *more), since)


def name(*more: Json, since: int = 1) -> Field:
    odd = ("Good-name", "a_b.c~d", "a b", "é", "a/b", "detail", "x.json", NOWHERE, "a" * 32)
    return text(*odd, *more, since=since, good="good-name")


def flag(since: int = 1) -> Field:
    return Field(True, (False, None, "yes", "False", "maybe", "", 1, []), since)


def mapping(*more: Json, since: int = 1) -> Field:
    mixed = {"a": None, "b": [1.5, {}], "": "é", "big": 2**53}
    return Field(SECRETS, (None, {}, mixed, "text", '{"a": 1}', 5, [], *more), since)


def number(*more: Json) -> Field:
    return Field(7, (None, 0, -1, "8", "x", 9.0, 1.5, True, [], 2**31, *more))


def choice(good: str, *more: Json, since: int = 1) -> Field:
    return Field(good, (None, "", "bogus", 5, *more), since)


def reference(good: str, *more: Json, since: int = 1) -> Field:
    spellings = (good.upper(), good.replace("-", ""))
    return Field(good, (None, "", NOWHERE, "n2", "not one", 1, *spellings, *more), since)


def own_uuid(*more: Json) -> Field:
    stem = "bbbbbbbb-0000-4000-8000-00000000000"
    spellings = (f"{stem}2".upper(), f"{stem}3".replace("-", ""), f"{{{stem}4}}")
    return Field(f"{stem}1", (f"{stem}1", None, "", *more, 5, *spellings))


def address() -> Field:
    odd = ("52:54:00:AA:BB:02", "52-54-00-aa-bb-03", "525400aabb04", "52:54:00:aa:bb", "x", "")
    infiniband = ":".join(["0a"] * 20)
    return Field("52:54:00:aa:bb:01", ("52:54:00:AA:BB:01", None, 5, infiniband, *odd))


def without(whole: Json, key: str) -> Json:
    return {name: value for name, value in whole.items() if name != key}


def steps(rank: str) -> Field:
    """`rank` is the key that orders them."""
    step = {"interface": "bios", "step": "factory_reset", "args": {}, rank: 5}
    other = {"interface": "raid", "step": "x", "args": SECRETS, rank: 2}
    changes: list[Json] = [{rank: value} for value in (0, -1, "7", "x", 1.5, 2.0, None)]
    changes += [{"interface": each} for each in ("vendor", "firmware", "network", "boot", "no")]
    changes += [{"step": ""}, {"step": 5}, {"args": None}, {"args": []}, {"colour": "red"}]
    lists = [[step | change] for change in changes] + [[without(step, key)] for key in step]
    twins = ([step, step], [step, step | {rank: 6}], [step, other | {rank: 5}])
    return Field([step, other], (None, [], {}, "text", [5], *twins, *lists))
