"""Decides what happens to each command, and keeps the list of exceptions true."""

import re
from collections.abc import Collection

from rig.manual import exceptions, structure
from rig.manual.reading import Command, Page
from rig.processes import ROOT, RigError

RIG = re.compile(r"(?:[A-Z0-9_]+=\S* )*(?:tests/run|\.ci/run)((?: [\w.-]+)*)(?: #.*)?")
# In a sentence these only name a command: it is bare, has a placeholder, or needs a cluster.
NAME = re.compile(r"pyrite (\w+$|.*(\b[A-Z]{3,}\b|\.\.\.)|run --cluster|operator (?!--help))")


def flat(command: Command) -> str:
    return " ".join(command.text.replace("\\\n", " ").split())


def is_this_rig(command: Command) -> bool:
    return bool(RIG.fullmatch(flat(command)))


def reason_not_to_run(page: Page, command: Command) -> str | None:
    for (name, beginning), reason in exceptions.NOT_RUN.items():
        if name == page.name and begins(command, beginning):
            return reason
    return None


def is_only_a_name(command: Command) -> bool:
    return command.inline and bool(NAME.match(command.text))


def is_run(page: Page, command: Command) -> bool:
    return not (is_this_rig(command) or reason_not_to_run(page, command) or is_only_a_name(command))


def as_run(page: Page, command: Command) -> str:
    text = command.text
    for change in exceptions.CHANGES:
        if change.page == page.name:
            text = text.replace(change.printed, change.run)
    return text


def around(table: dict[tuple[str, str], list[str]], page: Page, command: Command) -> list[str]:
    return [
        line
        for (name, beginning), lines in table.items()
        if name == page.name and begins(command, beginning)
        for line in lines
    ]


def begins(command: Command, beginning: str) -> bool:
    return command.text.startswith(beginning) and not is_only_a_name(command)


def audit(pages: list[Page], parts: Collection[str]) -> None:
    """Needs no build, so every run of the tests can afford it."""
    printed = [(page.name, command) for page in pages for command in page.commands()]
    faults = [
        f"{page}:{command.line}: tests/run has no part `{word}`"
        for page, command in printed
        if (call := RIG.fullmatch(flat(command)))
        for word in call[1].split()
        if word.islower() and not word.startswith("--") and word not in parts
    ]
    stale = []
    for name, part, _, _ in exceptions.CHANGES:
        if not any(page == name and part in command.text for page, command in printed):
            stale.append((name, part))
    for name, beginning in [*exceptions.NOT_RUN, *exceptions.BEFORE, *exceptions.AFTER]:
        if sum(page == name and begins(command, beginning) for page, command in printed) != 1:
            stale.append((name, beginning))
    faults += [f"{exceptions.__file__}: `{text}` is not one command of {at}" for at, text in stale]
    testing = "".join(page.text for page in pages if page.name == exceptions.TESTING)
    faults += [f"{exceptions.TESTING} lacks `{it}`" for it in parts if f"`{it}`" not in testing]
    faults += [fault for page in pages for fault in structure.broken_links(ROOT, page)]
    faults += structure.excess(pages)
    if faults:
        raise RigError("\n".join(faults))
