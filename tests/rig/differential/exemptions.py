"""The known differences. docs/compatibility.md explains each under its name."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from rig.differential.compare import Difference
from rig.processes import ROOT

PAGE = ROOT / "docs/compatibility.md"


@dataclass(frozen=True)
class Exemption:
    """All but the name are globs, of what the report prints. Rows may share a name."""

    name: str
    route: str
    place: str
    # Ironic's, then ours, such as `200 400`.
    statuses: str = "*"
    request: str = "*"
    story: str = "*"

    def covers(self, found: Difference) -> bool:
        return (
            fnmatchcase(found.place, self.place)
            and fnmatchcase(found.route, self.route)
            and fnmatchcase(f"{found.real_status} {found.our_status}", self.statuses)
            and fnmatchcase(found.story, self.story)
            and fnmatchcase(str(found.request), self.request)
        )


EXEMPTIONS: tuple[Exemption, ...] = ()


def undocumented() -> list[str]:
    page = PAGE.read_text()
    return sorted({each.name for each in EXEMPTIONS if f"`{each.name}`" not in page})
