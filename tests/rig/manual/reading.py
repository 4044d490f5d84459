"""Finds the commands that a Markdown page prints."""

import re
import subprocess
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rig.processes import RigError

FENCED = re.compile(r"^( *)(`{3,}|~{3,})(\S*) *\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
SHELLS = ("sh", "bash")
NOT_SHELLS = ("go", "json", "mermaid", "python", "rust", "text", "toml", "yaml")
# In a sentence or a table only its first word tells a command from other code.
PROGRAMS = (
    "ansible-playbook baremetal cargo cd curl docker git go helm htpasswd kind kubectl kustomize "
    "make maturin openssl openstack pip podman pyrite pytest python python3 sed source time"
)
COMMAND = re.compile(
    rf"([A-Z_]+=\S* )*((\S*/)?({'|'.join(PROGRAMS.split())}) |tests/run\b|\.ci/run\b|\S+\.sh\b)"
)


@dataclass(frozen=True)
class Command:
    text: str
    line: int
    inline: bool = False


@dataclass
class Passage:
    """A block of commands or one in a sentence, and the output that the page shows for it."""

    commands: list[Command]
    shown: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    name: str
    text: str
    passages: list[Passage]
    yaml: list[str]

    def commands(self) -> list[Command]:
        return [command for passage in self.passages for command in passage.commands]


def pages(root: Path) -> list[Page]:
    files = [root / "README.md", root / "CHANGELOG.md", *sorted(root.glob("docs/**/*.md"))]
    return [read(str(file.relative_to(root)), file.read_text()) for file in files]


def read(name: str, text: str) -> Page:
    """A `text` block is output if it follows commands at once, or starts with `$ COMMAND`."""
    page, position, after_commands = Page(name, text, [], []), 0, False
    for block in FENCED.finditer(text):
        prose = text[position : block.start()]
        page.passages.extend(spans(name, prose, line_at(text, position)))
        language, body = block[3], textwrap.dedent(block[4])
        line, lines = line_at(text, block.start(4)), body.splitlines()
        if language in SHELLS:
            page.passages.append(Passage(list(statements(name, lines, line))))
        elif language not in NOT_SHELLS:
            choices = ", ".join(SHELLS + NOT_SHELLS)
            raise RigError(f"{name}:{line}: give the block one of these languages: {choices}")
        elif language == "yaml":
            page.yaml.append(body)
        elif language == "text" and after_commands and not prose.strip():
            page.passages[-1].shown = lines
        elif language == "text":
            page.passages.extend(transcript(name, lines, line))
        position, after_commands = block.end(), language in SHELLS
    page.passages.extend(spans(name, text[position:], line_at(text, position)))
    return page


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def spans(name: str, prose: str, first_line: int) -> Iterator[Passage]:
    if stray := re.search(r"```|~~~|(?<=\n\n) {4,}\S", prose):
        line = first_line + line_at(prose, stray.start()) - 1
        raise RigError(f"{name}:{line}: a block of code must have a fence at both ends")
    for span in SPAN.finditer(prose):
        text = " ".join(span[1].replace("\\|", "|").split())
        if COMMAND.match(text):
            line = first_line + line_at(prose, span.start()) - 1
            yield Passage([Command(text, line, inline=True)])


def statements(name: str, lines: list[str], first_line: int) -> Iterator[Command]:
    pending: list[str] = []
    for number, line in enumerate(lines, first_line):
        if pending or line.strip()[:1] not in ("", "#"):
            pending.append(line)
            text = "\n".join(pending)
            if is_whole(text):
                yield Command(text, number - len(pending) + 1)
                pending = []
    if pending:
        raise RigError(f"{name}:{first_line}: bash cannot read `{pending[0]}`")


def is_whole(text: str) -> bool:
    """An open here-document is only a warning to bash."""
    parsed = subprocess.run(["bash", "-n"], input=text, text=True, capture_output=True)
    return not (text.endswith("\\") or parsed.returncode or parsed.stderr)


def transcript(name: str, lines: list[str], first_line: int) -> list[Passage]:
    passages: list[Passage] = []
    for number, line in enumerate(lines, first_line):
        if line.startswith("$ "):
            passages.append(Passage([Command(line[2:], number)]))
        elif passages:
            passages[-1].shown.append(line)
        elif COMMAND.match(line):
            raise RigError(f"{name}:{number}: a command belongs in an `sh` block")
    return passages
