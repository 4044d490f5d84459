"""Gets both sides' replies to a set of stories, and judges them."""

import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from rig.differential import old, real, recordings
from rig.differential.compare import Difference, differences
from rig.differential.exemptions import EXEMPTIONS, Exemption
from rig.differential.play import play
from rig.differential.simulated import Simulator
from rig.differential.story import Profile, Story
from rig.differential.wire import Reply
from rig.ironic import OLD, Release
from rig.processes import RigError, fresh_services

Transcripts = dict[Story, list[Reply]]


def ask_ironic(release: Release, stories: Sequence[Story], reuse: bool, lanes: int) -> Transcripts:
    """Each lane is an Ironic of its own, which takes the next story of its profile."""
    known = {
        story: replies
        for story in stories
        if reuse and (replies := recordings.load(release, story))
    }
    queues: dict[Profile, deque[Story]] = {}
    for story in stories:
        if story not in known:
            queues.setdefault(story.profile, deque()).append(story)
    stopped = threading.Event()

    def work(profile: Profile, queue: deque[Story], count: int) -> None:
        with fresh_services() as services:
            side = real.start(services, release, profile, count)
            while not stopped.is_set():
                try:
                    story = queue.popleft()
                except IndexError:
                    return
                began = time.monotonic()
                known[story] = play(story, side)
                recordings.store(release, story, known[story])
                took = f"{len(story.requests)} requests in {time.monotonic() - began:.1f} s"
                print(f"real Ironic: {story.name}, {took}", file=sys.stderr)

    with ThreadPoolExecutor(lanes * len(real.CONFIGS)) as pool:
        try:
            jobs = [
                pool.submit(work, profile, queue, len(queue))
                for profile, queue in queues.items()
                for _ in range(min(lanes, len(queue)))
            ]
            wait(jobs, return_when=FIRST_EXCEPTION)
        finally:
            stopped.set()
    for job in jobs:
        job.result()
    return known


@dataclass
class Outcome:
    ours: Transcripts = field(default_factory=dict)
    differences: list[Difference] = field(default_factory=list)
    used: set[Exemption] = field(default_factory=set)
    exempt: int = 0
    # Stories that could not be played as they were meant.
    broken: list[str] = field(default_factory=list)
    allowed: Sequence[Exemption] = EXEMPTIONS

    def judge(self, story: Story, theirs: list[Reply]) -> None:
        for request, reply in zip(story.requests, theirs, strict=True):
            if request.needed and reply.status >= 400:
                self.broken.append(f"{story.name}: real Ironic refused the set-up {request}")
        unknown = []
        for found in differences(story, theirs, self.ours[story]):
            if covering := {each for each in self.allowed if each.covers(found)}:
                self.used |= covering
                self.exempt += 1
            else:
                unknown.append(found)
        if story.chained:
            unknown = [found for found in unknown if found.number == unknown[0].number]
        self.differences += unknown


def ask_simulator(
    release: Release, stories: Sequence[Story], theirs: Transcripts, program: Path
) -> Outcome:
    outcome = Outcome(allowed=(*EXEMPTIONS, *old.EXEMPTIONS) if release == OLD else EXEMPTIONS)
    with fresh_services() as services:
        profiles = {story.profile for story in stories}
        sides = {
            profile: Simulator(services, program, profile, release.latest) for profile in profiles
        }
        for story in stories:
            try:
                outcome.ours[story] = play(story, sides[story.profile])
            except RigError as error:
                services.check_alive()
                outcome.broken.append(str(error))
                continue
            outcome.judge(story, theirs[story])
    return outcome
