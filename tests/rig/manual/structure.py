"""Keeps the manual short, and its links whole."""

import re
from collections.abc import Iterator
from pathlib import Path

from rig.manual.reading import FENCED, SPAN, Page

MOST_PAGES = 22
MOST_WORDS = 26_000
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


def excess(pages: list[Page]) -> Iterator[str]:
    """Words are counted as `wc -w` counts them, with tables and code."""
    words = sum(len(page.text.split()) for page in pages)
    for what, count, most in (("pages", len(pages), MOST_PAGES), ("words", words, MOST_WORDS)):
        if count > most:
            yield f"the manual has {count:,} {what}, and may have {most:,}"


def anchors(text: str) -> set[str]:
    headings = HEADING.findall(FENCED.sub("", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(root: Path, page: Page) -> Iterator[str]:
    own = root / page.name
    for link in LINK.finditer(SPAN.sub("", FENCED.sub("", page.text))):
        path, anchor = link.groups()
        target = own.parent / path
        if path and not target.exists():
            yield f"{page.name}: there is no {path}"
        elif anchor and anchor not in anchors(target.read_text() if path else page.text):
            yield f"{page.name}: there is no heading {path}#{anchor}"
