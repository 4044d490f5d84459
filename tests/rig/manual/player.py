"""Types a page's commands into a terminal, in order."""

import re
import sys
import tempfile
import time
from pathlib import Path

from rig import kube
from rig.manual import checks, exceptions
from rig.manual.reading import Command, Page, Passage, pages
from rig.manual.terminal import Failed, Terminal
from rig.processes import RigError, Services, Variables

NEEDS_A_CLUSTER = re.compile(r"kubectl|pyrite operator (?!--help)|--cluster")
# Left to itself, curl succeeds whatever the server answers.
CURLRC = "fail-with-body\nsilent\nshow-error\n"


def play(page: Page, folder: Path, variables: Variables) -> None:
    print(f"--- {page.name}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="pyrite-manual-") as name:
        scratch = Path(name)
        (scratch / ".curlrc").write_text(CURLRC)
        with Services(scratch) as services:
            typed = (checks.as_run(page, it) for it in page.commands() if checks.is_run(page, it))
            cluster = kube.start(services) if any(map(NEEDS_A_CLUSTER.search, typed)) else {}
            variables = {
                **variables,
                "CURL_HOME": name,
                "KUBECACHEDIR": name,
                "KUBECONFIG": cluster.get("PYRITE_TEST_KUBECONFIG", f"{name}/no-cluster"),
            }
            with Terminal(scratch, folder, variables) as terminal:
                for passage in page.passages:
                    play_passage(terminal, page, passage)


def play_passage(terminal: Terminal, page: Page, passage: Passage) -> None:
    output = ""
    refused = bool(passage.shown) and passage.shown[0].startswith("error:")
    for command in passage.commands:
        try:
            output += play_command(terminal, page, command, refused)
        except RigError as error:
            raise RigError(f"{page.name}:{command.line}: `{command.text}`: {error}") from error
    # The widths of columns depend on rows that the page may leave out.
    seen = [line.split() for line in output.splitlines()]
    for line in passage.shown:
        if line.split() not in seen:
            place = f"{page.name}:{passage.commands[0].line}"
            raise RigError(f"{place}: the page shows\n{line}\nbut the output is\n{output}")


def play_command(terminal: Terminal, page: Page, command: Command, refused: bool) -> str:
    if checks.is_this_rig(command):
        return ""
    if reason := checks.reason_not_to_run(page, command):
        print(f"not run  {checks.flat(command)}  ({reason})", file=sys.stderr)
        return ""
    if checks.is_only_a_name(command):
        look_up(terminal, command)
        print(f"   named {command.text}", file=sys.stderr)
        return ""
    for line in checks.around(exceptions.BEFORE, page, command):
        terminal.enter(line)
    text, began = checks.as_run(page, command), time.monotonic()
    try:
        output = terminal.enter(text)
    except Failed as failure:
        if not refused:
            raise
        output = failure.output
    print(f"{time.monotonic() - began:6.1f} s {text.splitlines()[0]}", file=sys.stderr)
    for line in checks.around(exceptions.AFTER, page, command):
        terminal.enter(line)
    return output


def look_up(terminal: Terminal, command: Command) -> None:
    """The command and its flags must at least be in `--help`."""
    words = re.match(r"pyrite (ctl [a-z]+|\w+)", command.text)
    assert words
    known = re.findall(r"--[\w-]+", terminal.enter(f"{words[0]} --help"))
    for flag in re.findall(r"--[\w-]+", command.text):
        if flag not in known:
            raise RigError(f"`{words[0]} --help` has no {flag}")


def write_yaml_blocks(root: Path, folder: Path) -> Variables:
    folder.mkdir()
    for page in pages(root):
        for number, text in enumerate(page.yaml, start=1):
            (folder / f"{Path(page.name).stem}-{number}.yaml").write_text(text)
    return {"YAML": str(folder)}
