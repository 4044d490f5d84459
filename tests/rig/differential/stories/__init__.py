"""Every module here that has a function `stories` is played."""

import importlib
import pkgutil

from rig.differential.story import Story


def all_stories() -> list[Story]:
    """Each is named `module/name`."""
    found = []
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        for story in getattr(module, "stories", list)():
            story.name = f"{entry.name}/{story.name}"
            found.append(story)
    return found
