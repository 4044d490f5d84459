"""Real Ironic's replies, kept in the user's cache under a hash of all that they depend on."""

import hashlib
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from rig import cache, ironic
from rig.differential.real import CONFIGS
from rig.differential.story import Story
from rig.differential.wire import Reply

FOLDER = cache.CACHE / "differential"
# Raise a profile's number when a change to the rig's code changes what real Ironic answers.
REVISION = {"fake": 1, "metal3": 3}


def file_of(release: ironic.Release, story: Story) -> Path:
    inputs = [cache.HERE / f"requirements/{release.component}.txt"]
    inputs += [ironic.HERE / name for name in release.configs(CONFIGS[story.profile])]
    recipe = repr([REVISION[story.profile], [file.read_text() for file in inputs], story.steps])
    return FOLDER / f"{hashlib.sha256(recipe.encode()).hexdigest()[:24]}.json"


def load(release: ironic.Release, story: Story) -> list[Reply] | None:
    try:
        return [Reply(**reply) for reply in json.loads(file_of(release, story).read_text())]
    except FileNotFoundError:
        return None


def store(release: ironic.Release, story: Story, replies: list[Reply]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=FOLDER, delete=False) as draft:
        json.dump([asdict(reply) for reply in replies], draft)
    Path(draft.name).replace(file_of(release, story))
