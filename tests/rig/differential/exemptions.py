"""The known differences. docs/reference/compatibility.md explains each under its name."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rig.differential.compare import Difference
from rig.processes import ROOT

PAGE = ROOT / "docs/reference/compatibility.md"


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


EXEMPTIONS: tuple[Exemption, ...] = (
    Exemption("hidden-columns", "GET *", "status", "200 400", "*sort_key=*", "lists/*-sorting"),
    Exemption("hidden-columns", "GET /v1/conductors", "status", "200 400", "*sort_key=online*"),
    Exemption("row-numbers", "GET /v1/ports/*", "status", "200 404", "GET /v1/ports/1[?]*"),
    Exemption("errors-in-json", "GET *", "body", "40? 40?", "*[[]Accept: *"),
    Exemption("errors-in-json", "GET *", "text", "40? 40?", "*[[]Accept: *"),
    Exemption("odd-spellings", "GET *", "status", "200 406", "* @1.1_0"),
    Exemption("odd-spellings", "GET *", "status", "400 200", "*%2F*"),
    Exemption("odd-spellings", "GET /v1/nodes", "status", "200 400", "*limit=1;*"),
    Exemption("deep-paths", "*", "status", "40? 400", "* /v1/nodes/*/portgroups/*/ports*"),
    Exemption("deep-paths", "*", "status", "40? 400", "* /v1/chassis/*/nodes/*"),
    Exemption("loose-values", "POST *", "status", "201 400", '*{"uuid": "", *'),
    Exemption("loose-values", "POST /v1/inspection_rules", "status", "201 400", '*"word", *'),
    Exemption("loose-values", "POST /v1/nodes", "status", "201 400", '*"secure_boot": "*'),
    Exemption("loose-values", "POST /v1/nodes", "body/secure_boot", request='*"secure_boot": "*'),
    Exemption("loose-values", "POST /v1/deploy_templates", "body/steps/#/priority"),
    Exemption("rule-internals", "PATCH /v1/inspection_rules/*", "status", "200 400"),
    Exemption("rule-internals", "PATCH /v1/inspection_rules/*", "status", "404 400", '*"/uuid"*'),
    *(
        Exemption("bmc-inventory", "GET */inventory", f"body/{place}", story="agent/by-bmc")
        for place in (
            "inventory/cpu/frequency",
            "inventory/cpu/model_name",
            "inventory/disks",
            "inventory/interfaces/#/name",
            "inventory/interfaces/#/speed_mbps",
            "inventory/system_vendor/product_name",
            "inventory/system_vendor/serial_number",
            "inventory/system_vendor/system_uuid",
            "plugin_data/*_interfaces/*",
        )
    ),
    Exemption("bmc-inventory", "GET */firmware", "body/firmware/#/model", story="hardware/*"),
    Exemption("history-link", "GET /v1/nodes/*/history/*", "body/links/#/href"),
    Exemption(
        "more-drivers", "GET /v1/drivers/*", "body/enabled_boot_interfaces", story="redfish/*"
    ),
    *(
        Exemption("media-url", "GET /v1/nodes/*/vmedia", "body/#/image", story=story)
        for story in ("redfish/*", "adoption/*", "images/media")
    ),
    Exemption(
        "bmc-failure", "GET /v1/nodes/*", "status", "500 500", story="redfish/wrong-password"
    ),
)


def undocumented(exemptions: Iterable[Exemption]) -> list[str]:
    page = PAGE.read_text()
    return sorted({each.name for each in exemptions if f"`{each.name}`" not in page})
