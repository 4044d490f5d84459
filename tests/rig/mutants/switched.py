"""Builds one binary with many bugs, of which a variable switches one on.

A build for each would take an hour. So each function that a bug changes gets a `match`, with the
changed body in one arm and its own in the last.
"""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from rig.processes import ROOT, RigError, borrow_dependencies, spawned

# A target folder of its own, so that no binary with a bug can pass for the real one.
SCRATCH = ROOT / "target/mutants"
COPY = SCRATCH / "source"
VARIABLE = "PYRITE_BUG"
SWITCH = f"""
fn bug() -> usize {{
    static BUG: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {{
        std::env::var("{VARIABLE}").ok().and_then(|it| it.parse().ok()).unwrap_or(usize::MAX)
    }});
    *BUG
}}
"""
FUNCTION = re.compile(r"( *)(pub(\(.*?\))? )?(const )?(async )?fn ")

Span = tuple[int, int]


@dataclass(frozen=True)
class Profile:
    folder: str
    flags: tuple[str, ...]

    @property
    def binary(self) -> Path:
        return SCRATCH / self.folder / "pyrite"


OPTIMISED = Profile("release", ("--release",))
# With the features that the tests' libraries were built with, so that those can be reused.
QUICK = Profile("debug", ("--workspace", "--features=components", "--test=example"))


@dataclass(frozen=True)
class Bug:
    name: str
    # The new text of each file that it changes, by its path in the repository.
    files: dict[str, str]


def bodies(lines: Sequence[str]) -> Iterator[Span]:
    """The lines between the braces of each outermost function. This rests on rustfmt's layout."""
    at = 0
    while at < len(lines):
        if found := FUNCTION.match(lines[at]):
            while not lines[at].rstrip().endswith(("{", ";", "}")):
                at += 1
            if lines[at].rstrip().endswith("{"):
                start, at = at + 1, lines.index(f"{found[1]}}}\n", at)
                yield start, at
        at += 1


def changed_bodies(old: Sequence[str], new: Sequence[str]) -> dict[Span, str] | None:
    """The new body of each function that differs. None if something outside one does."""
    spans = list(bodies(old))
    edits: dict[Span, list[tuple[int, int, Sequence[str]]]] = defaultdict(list)
    for tag, start, end, new_start, new_end in differences(old, new):
        span = next((it for it in spans if it[0] <= start and end <= it[1]), None)
        if tag != "equal" and span is None:
            return None
        if tag != "equal" and span:
            edits[span].append((start, end, new[new_start:new_end]))
    changed = {}
    for (first, last), changes in edits.items():
        body = list(old[first:last])
        for start, end, replacement in reversed(changes):
            body[start - first : end - first] = replacement
        changed[first, last] = "".join(body)
    return changed


def differences(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, old, new, autojunk=False).get_opcodes()


def source(path: str) -> list[str]:
    return (ROOT / path).read_text().splitlines(keepends=True)


def fits(bug: Bug) -> bool:
    texts = bug.files.items()
    return all(changed_bodies(source(path), text.splitlines(True)) for path, text in texts)


def weave(path: str, bugs: dict[int, Bug]) -> tuple[str, dict[int, int]]:
    """The file with its switches, and the bug that each line belongs to."""
    old = source(path)
    arms: dict[Span, dict[int, str]] = defaultdict(dict)
    for number, bug in bugs.items():
        new = bug.files[path].splitlines(True) if path in bug.files else old
        for span, body in (changed_bodies(old, new) or {}).items():
            arms[span][number] = body
    lines: list[str] = []
    owners: dict[int, int] = {}
    done = 0
    for (start, end), variants in sorted(arms.items()):
        lines += [*old[done:start], "match crate::bug() {\n"]
        for number, body in variants.items():
            arm = [f"{number} => {{\n", *body.splitlines(True), "}\n"]
            owners.update({len(lines) + 1 + offset: number for offset in range(len(arm))})
            lines += arm
        lines += ["_ => {\n", *old[start:end], "}}\n"]
        done = end
    return "".join(lines + old[done:]), owners


def build(bugs: Sequence[Bug], profile: Profile = OPTIMISED) -> dict[int, Bug]:
    """Gives the bugs that compile, each by the number that switches it on."""
    viable = {number: bug for number, bug in enumerate(bugs) if fits(bug)}
    borrow_dependencies(SCRATCH / profile.folder)
    while True:
        paths = {path for bug in viable.values() for path in bug.files}
        woven = {path: weave(path, viable) for path in paths}
        texts = {path: text for path, (text, _) in woven.items()}
        for crate in {path.split("/")[0] for path in paths}:
            root = f"{crate}/src/lib.rs"
            texts[root] = texts.get(root, (ROOT / root).read_text()) + SWITCH
        mirror_sources(texts)
        errors = list(compile_errors(profile))
        if not errors:
            return viable
        owners = {woven[path][1].get(line) for path, line, _ in errors if path in woven}
        if not owners - {None}:
            raise RigError(f"the sources do not compile, for no bug's fault:\n{errors[0][2]}")
        viable = {number: bug for number, bug in viable.items() if number not in owners}


def compile_errors(profile: Profile) -> Iterator[tuple[str, int, str]]:
    manifest = ["--manifest-path", str(COPY / "Cargo.toml"), "--target-dir", str(SCRATCH)]
    command = ["cargo", "build", "-q", "--locked", "--message-format=json", *profile.flags]
    command += manifest
    with spawned(command, {"CARGO_INCREMENTAL": "0"}, stdout=subprocess.PIPE) as cargo:
        messages = [json.loads(line).get("message") for line in cargo.stdout or []]
        failed = cargo.wait() != 0
    errors = [it for it in messages if it and it["level"] == "error" and it["spans"]]
    if failed and not errors:
        raise RigError("cargo could not build the binary with the bugs")
    for error in errors:
        for span in error["spans"]:
            # An error in a macro is placed where the macro was used.
            while span["expansion"]:
                span = span["expansion"]["span"]
            yield span["file_name"], span["line_start"], error["rendered"]


def mirror_sources(changed: dict[str, str]) -> None:
    """Files that are right already keep their times, so that cargo rebuilds only what changed."""
    command = ["git", "-C", str(ROOT), "ls-files", "-z", "-co", "--exclude-standard"]
    listed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    names = {name for name in listed.split("\0") if (ROOT / name).is_file()}
    for stale in COPY.rglob("*"):
        if stale.is_file() and str(stale.relative_to(COPY)) not in names:
            stale.unlink()
    for name in names:
        wanted = changed[name].encode() if name in changed else (ROOT / name).read_bytes()
        copy = COPY / name
        if not (copy.is_file() and copy.read_bytes() == wanted):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(wanted)


def play(number: int, *arguments: str | Path, seconds: float | None = None) -> tuple[bool, str]:
    """Whether the binary passes with this bug, and what it printed. A hang is no pass."""
    command = [str(OPTIMISED.binary), *map(str, arguments)]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with spawned(command, {VARIABLE: str(number)}, **quiet) as process:
        try:
            printed = process.communicate(timeout=seconds)[0].decode()
        except subprocess.TimeoutExpired:
            return False, ""
        return process.returncode == 0, printed
