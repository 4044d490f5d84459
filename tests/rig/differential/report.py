"""Prints differences, grouped by kind."""

import json
from collections import defaultdict

from rig.differential.compare import Difference, opened
from rig.differential.story import Json, Story
from rig.differential.wire import Reply

WIDTH = 170
NAMED = 6


def short(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    text = " ".join(text.split("\n"))
    return text if len(text) <= WIDTH else f"{text[: WIDTH - 3]}..."


def some(names: list[str]) -> str:
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more


def print_kinds(found: list[Difference], examples: int) -> int:
    """Returns the number of kinds. A header is one kind on all routes, since one layer sets it."""
    cases: dict[tuple[str, int, int, str], dict[tuple[str, int], Difference]] = defaultdict(dict)
    for each in found:
        route = "any route" if each.place.startswith("headers/") else each.route
        kind = route, each.real_status, each.our_status, each.place
        cases[kind].setdefault((each.story, each.number), each)
    # Places that always differ together are one kind.
    kinds: dict[Json, list[list[Difference]]] = defaultdict(list)
    for (route, real, ours, _), requests in sorted(cases.items()):
        kinds[route, real, ours, tuple(requests)].append(list(requests.values()))
    for (route, real, ours, requests), places in kinds.items():
        names = some([place[0].place for place in places])
        print(f"{route}: real {real}, ours {ours}: {names} ({len(requests)}x)")
        for each in places[0][:examples]:
            print(f"  {each.story} #{each.number}: {short(str(each.request))}")
            print(
                f"    real {short(json.dumps(each.real))}\n    ours {short(json.dumps(each.ours))}"
            )
    return len(kinds)


def print_transcript(story: Story, real: list[Reply], ours: list[Reply], whole: bool) -> None:
    exchanges = zip(story.requests, real, ours, strict=True)
    for number, (request, theirs, mine) in enumerate(exchanges, 1):
        print(f"{story.name} #{number}: {short(str(request))}")
        for side, reply in (("real", theirs), ("ours", mine)):
            parts = opened(reply)
            body = parts.get("body", parts.get("text", ""))
            shown = json.dumps(parts, sort_keys=True) if whole else short(body)
            print(f"  {side} {reply.status} {shown}")
