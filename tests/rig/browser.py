"""Runs `tests/page/` in Chromium.

Usage: python3 -m rig.browser    retakes docs/page.png, with the debug build
"""

import html
import os
import shutil

from rig import loopback, simulator
from rig.cache import installed, programs
from rig.processes import ROOT, RigError, Variables, run, run_main

FONTS = """<fontconfig>
  <dir>{prefix}/usr/share/fonts</dir>
  <cachedir>{prefix}/font-cache</cachedir>
</fontconfig>
"""


def chromium() -> Variables:
    """Debian's headless shell, which has none of a full browser's services that call home."""
    if os.environ.get("PYRITE_TEST_CHROMIUM"):
        return {}
    advice = "set PYRITE_TEST_CHROMIUM to the path of a Chromium or its headless shell"
    if not shutil.which("apt-get"):
        raise RigError(f"this system has no apt to fetch Chromium with; {advice}")
    try:
        prefix = installed("chromium")
    except RigError as error:
        raise RigError(f"{error}; where apt has no such package, {advice}") from error
    libraries = [*prefix.glob("**/lib/*-linux-gnu"), *prefix.glob("usr/lib/*/pulseaudio")]
    # Only the unpacked fonts, so that the page has the same measures on every machine.
    fonts = prefix / "fonts.conf"
    fonts.write_text(FONTS.format(prefix=html.escape(str(prefix))))
    return {
        "PYRITE_TEST_CHROMIUM": str(prefix / "usr/lib/chromium/chromium-headless-shell"),
        "PYRITE_TEST_CHROMIUM_LIBRARIES": os.pathsep.join(map(str, libraries)),
        "FONTCONFIG_FILE": str(fonts),
    }


def python(variables: Variables, *arguments: str) -> None:
    variables = {
        **variables,
        **chromium(),
        "PYTHONPATH": str(ROOT / "tests"),
        "PYRITE_TEST_SIMULATOR": str(simulator.program()),
    }
    # No flag stops Chromium from asking the kernel for a route to a public IPv6 address.
    run(loopback.confined([programs("playwright") / "python", "-B", "-m", *arguments]), variables)


def pages(variables: Variables) -> None:
    python(variables, "unittest", "page.live", "page.controls", "page.holds", "page.report")


if __name__ == "__main__":
    run_main(lambda: python({}, "page.screenshot", "docs/page.png"))
