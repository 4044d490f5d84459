"""Usage, from tests/: python3 -m rig.differential --help"""

import argparse
import re
from fnmatch import fnmatchcase
from pathlib import Path

from rig import ironic, simulator
from rig.differential import exemptions, old, report
from rig.differential.routes import ROUTES, route_of
from rig.differential.session import Outcome, ask_ironic, ask_simulator
from rig.differential.stories import all_stories
from rig.differential.story import LATEST, Request, Story, request
from rig.processes import RigError, run_main

TYPED = re.compile(r"([A-Z]+) (\S+)(?: @(\S+))?(?: (.+))?", re.DOTALL)


def typed(text: str) -> Request:
    if not (found := TYPED.fullmatch(text)):
        raise argparse.ArgumentTypeError("write METHOD PATH [@VERSION] [BODY]")
    method, path, version, body = found.groups()
    at = None if version == "none" else version or LATEST
    return request(method, path, body and body.encode(), at=at)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m rig.differential",
        description="Plays stories on real Ironic and on the simulator, and compares the replies.",
    )
    built = simulator.program()
    option = parser.add_argument
    option("patterns", nargs="*", metavar="PATTERN", help="stories whose name holds this glob")
    option("--reuse", action="store_true", help="ask real Ironic only what it has not yet answered")
    option("--simulator", type=Path, default=built, metavar="PATH", help="default: %(default)s")
    option("--sample", action="store_true", help="only the stories that CI plays")
    option(
        "--old",
        dest="release",
        action="store_const",
        const=ironic.OLD,
        default=ironic.PRESENT,
        help="the sample on the old release, with the simulator held to its version",
    )
    option("--profile", choices=["fake", "metal3"], help="only its stories; for --try, fake")
    option("--list", action="store_true", help="name the stories, and play none")
    option("--show", action="store_true", help="print every request, and the start of its replies")
    option("--whole", action="store_true", help="as --show, with whole bodies and headers")
    option("--examples", type=int, default=2, metavar="N", help="for each kind of difference")
    option("--lanes", type=int, default=1, metavar="N", help="real Ironics for each profile")
    option(
        "--try",
        dest="tried",
        type=typed,
        action="append",
        metavar="REQUEST",
        help="play 'METHOD PATH [@1.50] [BODY]' in place of the stories; may be repeated",
    )
    arguments = parser.parse_args()
    # Its known differences are those of the sample.
    arguments.sample |= arguments.release == ironic.OLD
    return arguments


def chosen(arguments: argparse.Namespace) -> list[Story]:
    if arguments.tried:
        return [Story("try", arguments.tried, arguments.profile or "fake")]
    stories = [
        story
        for story in all_stories()
        if arguments.profile in (None, story.profile) and (story.sample or not arguments.sample)
    ]
    globs = [f"*{pattern}*" for pattern in arguments.patterns or [""]]
    for glob in globs:
        if not any(fnmatchcase(story.name, glob) for story in stories):
            raise RigError(f"no story matches {glob}; try --list")
    return [story for story in stories if any(fnmatchcase(story.name, glob) for glob in globs)]


def gaps(arguments: argparse.Namespace, stories: list[Story], outcome: Outcome) -> list[str]:
    """What is wrong with the test itself."""
    lacking = exemptions.undocumented((*exemptions.EXEMPTIONS, *old.EXEMPTIONS))
    found = [f"docs/reference/compatibility.md lacks `{name}`" for name in lacking]
    if arguments.patterns or arguments.profile or arguments.tried:
        return found
    if arguments.release == ironic.OLD:
        return found + [f"unused: {each}" for each in old.EXEMPTIONS if each not in outcome.used]
    played = {route_of(sent) for story in stories for sent in story.requests}
    served = [f"{verb} {route}" for route, (_, verbs) in ROUTES.items() for verb in verbs.split()]
    if missed := [route for route in served if route not in played]:
        found.append(f"no story asks for {report.some(missed)}")
    if not arguments.sample:
        found += [f"unused: {each}" for each in exemptions.EXEMPTIONS if each not in outcome.used]
    return found


def main() -> None:
    arguments = parse()
    stories = chosen(arguments)
    if arguments.release == ironic.OLD:
        stories = old.adapted(stories)
    if arguments.list:
        for story in stories:
            print(story.name, story.profile, len(story.requests), "" if story.sample else "(full)")
        return
    if not arguments.simulator.is_file():
        raise RigError(f"{arguments.simulator} is not there; build it, or give --simulator")
    theirs = ask_ironic(arguments.release, stories, arguments.reuse, arguments.lanes)
    outcome = ask_simulator(arguments.release, stories, theirs, arguments.simulator.resolve())

    if arguments.show or arguments.whole or arguments.tried:
        for story, ours in outcome.ours.items():
            report.print_transcript(story, theirs[story], ours, arguments.whole or arguments.tried)
    kinds = report.print_kinds(outcome.differences, arguments.examples)
    problems = [*outcome.broken, *gaps(arguments, stories, outcome)]
    for problem in problems:
        print(problem)
    differing = len({(each.story, each.number) for each in outcome.differences})
    print(
        f"{sum(map(len, outcome.ours.values()))} requests in {len(outcome.ours)} stories compared: "
        f"{differing} differ, in {kinds} kinds; {outcome.exempt} known differences"
    )
    if kinds or problems:
        raise RigError("the differential test")


run_main(main)
