"""The arguments of inspection rules, and what the rules do. None that runs has an `api-call`."""

from collections.abc import Iterator

from rig.differential.stories.agent import NODE, hand_in, waiting
from rig.differential.stories.lab import ACTION, RULE_BODY
from rig.differential.story import (
    Json,
    Request,
    Steps,
    Story,
    add,
    delete,
    get,
    patch,
    post,
    remove,
    replace,
    uid,
    verb,
)

RULES = "/v1/inspection_rules"
PORT = uid(2)
# Each name in its place. Those after the `|` are optional.
OPERATORS = {
    **dict.fromkeys(("eq", "lt", "!gt"), "values | force_strings"),
    **dict.fromkeys(("is-empty", "is-none", "is-true", "is-false"), "value"),
    **dict.fromkeys(("matches", "contains"), "value regex"),
    "in-net": "address subnet",
    "one-of": "value | values",
}
ACTIONS = {
    **dict.fromkeys(("add-trait", "remove-trait", "unset-capability"), "name"),
    **dict.fromkeys(("del-attribute", "unset-plugin-data"), "path"),
    **dict.fromkeys(("set-attribute", "set-plugin-data"), "path value"),
    **dict.fromkeys(("extend-attribute", "extend-plugin-data"), "path value | unique"),
    "api-call": "url | headers proxies timeout retries backoff_factor",
    "del-port-attribute": "port_id path",
    "extend-port-attribute": "port_id path value | unique",
    "fail": "msg",
    "log": "msg | level",
    "set-capability": "name value",
    "set-port-attribute": "port_id path value",
}
DATA = {"list": [1], "word": "hi", "login": {"password": "hidden", "user": "it's"}, "none": None}


def clause(op: str, *args: Json, **more: Json) -> Json:
    return {"op": op, "args": list(args), **more}


def rule(*actions: Json, **fields: Json) -> Request:
    return post(RULES, {"conditions": [], "actions": list(actions), **fields})


def note(value: Json, **more: Json) -> Json:
    return clause("extend-attribute", "/extra/notes", value, **more)


def arguments() -> Steps:
    for op, signature in (OPERATORS | ACTIONS).items():
        needed, names = signature.partition("|")[0].split(), signature.replace("|", "").split()
        for args in (
            needed[1:],
            needed,
            [*names, "surplus"],
            dict.fromkeys(needed[1:], 1),
            dict.fromkeys(needed),
            dict.fromkeys(names, 1),
            dict.fromkeys([*needed, "plugin_data"], 1),
        ):
            own = {"op": op, "args": args}
            yield rule(own) if op in ACTIONS else rule(clause("log", "x"), conditions=[own])


OPERATOR_NAMES = (
    "eq lt gt ne le is-empty in-net matches contains one-of is-none is-true is-false !eq !!eq"
)
ACTION_NAMES = (
    "fail log set-attribute extend-attribute del-attribute set-capability unset-capability "
    "add-trait remove-trait set-plugin-data extend-plugin-data unset-plugin-data "
    "set-port-attribute extend-port-attribute del-port-attribute api-call"
)


def rules() -> Steps:
    """Nothing here inspects a node, so no rule is ever run."""
    for args in (["a"], ["a", "b"], ["a", "b", "c"]):
        for op in OPERATOR_NAMES.split():
            body = {"actions": [ACTION], "conditions": [{"op": op, "args": args}]}
            yield post(RULES, body)
        for op in ACTION_NAMES.split():
            yield post(RULES, RULE_BODY | {"actions": [{"op": op, "args": args}]})
    yield post(RULES, {"uuid": uid(1), **RULE_BODY, "sensitive": True})
    yield patch(f"{RULES}/{uid(1)}", [add("/sensitive", False)])
    yield patch(f"{RULES}/{uid(1)}", [add("/actions/-", ACTION)])
    yield get(f"{RULES}/{uid(1)}?fields=actions")
    yield delete(RULES)
    yield get(f"{RULES}?limit=1")


def patches() -> Steps:
    named = {"op": "set-plugin-data", "args": {"path": "a", "value": 1}}
    yield rule(clause("unset-plugin-data", "a"), named, uuid=uid(1))
    for change in (
        replace("/priority", 1),
        remove("/actions/1/args/value"),
        remove("/actions/1/args/plugin_data"),
        add("/actions/1/args/other", 1),
        replace("/actions/0/op", "set-port-attribute"),
        add("/conditions/-", clause("in-net", "a")),
        add("/conditions/-", clause("!is-none", "a", loop=[1])),
        replace("/actions", []),
        replace("/phase", None),
        remove("/phase"),
        replace("/priority", 2),
        add("/phase", "main"),
        remove("/priority"),
        replace("/description", "x"),
    ):
        yield patch(f"{RULES}/{uid(1)}", [change])
        yield get(f"{RULES}/{uid(1)}")
    yield patch(f"{RULES}/{uid(1)}", [remove("/conditions")])
    yield rule()
    yield rule(named, phase=None)
    yield post(RULES, {"actions": [named]})


TRUTHS: tuple[Json, ...] = (
    None,
    "",
    "None",
    0,
    2,
    "Yes",
    "FALSE",
    "1",
    [],
    "{plugin_data[absent]}",
)
CONDITIONS = (
    *(clause(op, values) for op in ("eq", "!lt", "gt") for values in ([], [1, 1.0, True], [9, 10])),
    *(clause("lt", values) for values in (["10", "9"], [[1, 2], [1, 3]], [2, 1, None], [1, 2, 2])),
    clause("eq", ["{inventory[cpu][count]}", 4]),
    clause("eq", ["{inventory[cpu][count]}", 4], True),
    clause("eq", [{"a": [1]}, {"a": [True]}]),
    clause("lt", [9, 10], loop=[0]),
    *(
        clause(op, value)
        for op in ("is-empty", "is-none", "is-true", "is-false")
        for value in TRUTHS
    ),
    *(clause("is-empty", text) for text in ("{node.absent}", "{absent}", "{plugin_data[list][5]}")),
    *(
        clause("in-net", *pair)
        for pair in (
            ("127.0.0.5", "127.0.0.1/29"),
            ("127.0.0.9", "127.0.0.0/255.255.255.248"),
            ("127.0.0.1", "127.0.0.1"),
            ("::1", "::1/128"),
            ("::1", "127.0.0.0/8"),
            (0x7F000001, "127.0.0.0/8"),
        )
    ),
    *(
        clause(op, "{inventory[cpu][architecture]}", regex)
        for op in ("matches", "contains")
        for regex in ("aarch", "rch64", r"(?i)A{2}\w+", "aa|x", r"(a)\1(?=r).*$", r"(?P<n>a).*\Z")
    ),
    clause("matches", None, "None"),
    *(
        clause("one-of", "{node.name}", each)
        for each in (["n1"], ["{node.name}"], "n12", {"n1": 0})
    ),
    clause("one-of", 1),
    clause("one-of", 1, [1.0]),
    *(
        clause(op, "{item}", loop=items, multiple=multiple)
        for multiple in ("any", "all", "first", "last")
        for op, items in (("is-true", [True, 0]), ("!is-true", [True, 0]), ("is-true", [0, 0]))
    ),
    clause("is-true", "{item[a]}", loop={"a": "yes"}),
)
TEMPLATES = (
    "{node.name} {node[driver]} {node.driver_info[redfish_username]} {node.lessee} {node.retired}",
    "{node.driver_info[redfish_password]} {node.provision_state}",
    "{plugin_data[login]} {plugin_data[login][password]} {plugin_data[list]}",
    "{inventory[interfaces][0][name]!r} {plugin_data[word][1]} {plugin_data[none]}",
    "{{{inventory[cpu][count]:03d}}} {plugin_data[word]:*^5} {plugin_data[word]:.1}",
    "{inventory[cpu][count]:.2f} {inventory[cpu][count]:3x} {plugin_data[list]!s:>4}",
    *("{", "}", "{}", "{0}", "{item}", "{inventory.cpu}", "{inventory[0]}", "{node.name!x}"),
    *("{plugin_data[list][-1]}", "{plugin_data[word]:d}", "{plugin_data[list]:5}", "{node.ports}"),
    {"{node.name}": ["{node.name}", 1]},
)
CHANGES = (
    *map(note, TEMPLATES),
    note("{item}", loop=["{node.name}", 1.5, {"password": "shown"}]),
    note(["{item}"], loop=["{node.name}"]),
    clause("set-attribute", "extra.{item[key]}", "{item[value]}", loop={"key": "k", "value": 1}),
    *(clause("set-attribute", path, 1) for path in ("extra.a.b", "/extra/c.d/", "absent")),
    *(clause("set-attribute", path, 1) for path in ("description", "retired", "/extra/gone")),
    clause("set-attribute", "/extra/{node.name}", None),
    clause("set-attribute", "instance_info", {"a": 1}),
    clause("set-attribute", "/driver_internal_info/own", 1),
    *(clause("extend-attribute", "/extra/set", value, True) for value in (1, 1.0, 2)),
    clause("extend-attribute", "unknown", 1),
    *(clause("del-attribute", path) for path in ("/extra/gone", "description")),
    *(clause("add-trait", name) for name in ("CUSTOM_A", "CUSTOM_A", "CUSTOM_B", "{node.name}")),
    *(clause("remove-trait", name) for name in ("CUSTOM_B", "CUSTOM_C")),
    clause("unset-capability", "none"),
    *(clause("set-capability", name, "{node.name}") for name in ("a", "b", "b", "ab")),
    clause("unset-capability", "a"),
    *(clause("set-plugin-data", path, "{node.name}") for path in ("a.b", "/c/d", ["e", "f.g"])),
    clause("set-plugin-data", "login.password", "new"),
    clause("set-plugin-data", "logs", "dropped"),
    *(clause("extend-plugin-data", path, 1) for path in ("new.list", "none")),
    *(clause("unset-plugin-data", path) for path in ("word", "login.user", "absent")),
    clause("set-port-attribute", PORT, "/extra/a/b", "{node.name}"),
    *(clause("set-port-attribute", PORT, path, "") for path in ("pxe_enabled", "extra.gone")),
    clause("set-port-attribute", PORT, "physical_network", "net"),
    clause("extend-port-attribute", PORT, "extra.list", "{item}", True, loop=[1, 1, 2]),
    clause("del-port-attribute", PORT, "/extra/gone"),
    clause("log", "{node.name}", "DEBUG"),
)
BAD_CONDITIONS = (
    clause("eq", "text"),
    clause("lt", [1, "2"]),
    clause("in-net", "{plugin_data[absent]}", "127.0.0.0/8"),
    clause("in-net", "127.0.0.1", "x"),
    clause("matches", "a", "("),
    clause("matches", "a", ""),
    clause("contains", "a", 1),
    clause("one-of", 1, "1"),
)
DOUBTFUL_ACTIONS = (
    clause("fail", "{node.name}"),
    clause("log", "x", "loud"),
    *(clause("set-attribute", path, 1) for path in ("extra", "absent.a", "name.a", 5)),
    clause("set-attribute", "description", []),
    clause("extend-attribute", "/properties/cpu_arch", 1),
    clause("extend-attribute", "traits", "CUSTOM_A"),
    *(clause("del-attribute", path) for path in ("/extra/absent", "absent")),
    clause("set-capability", "a", 1),
    *(clause("set-plugin-data", path, 1) for path in ("word.a", "login.password.a")),
    *(clause("extend-plugin-data", path, 1) for path in ("word", "list")),
    {"op": "extend-plugin-data", "args": {"path": "list", "value": 1, "unique": True}},
    clause("set-port-attribute", "<mac>", "extra.a", 1),
    clause("set-port-attribute", PORT, "address", "short"),
)


def conditions() -> Steps:
    yield from waiting()
    for number, condition in enumerate(CONDITIONS):
        yield rule(clause("set-attribute", f"/extra/{number}", True), conditions=[condition])
    yield rule(clause("fail", "x"), conditions=[clause("is-true", 0), *BAD_CONDITIONS])
    yield hand_in(data=DATA)
    yield get(NODE)


def actions() -> Steps:
    yield from waiting()
    for number, priority in enumerate((1, 5, 1, 0)):
        yield rule(note(number), priority=priority)
    yield rule(*CHANGES, sensitive=True)
    yield hand_in(data=DATA)
    yield get(NODE)
    yield get(f"/v1/ports/{PORT}")
    yield get(f"{NODE}/inventory")


def failures() -> Steps:
    yield from waiting()
    rules = [rule(note("late"), conditions=[each], uuid=uid(9)) for each in BAD_CONDITIONS]
    rules += [rule(note("early"), each, note("late"), uuid=uid(9)) for each in DOUBTFUL_ACTIONS]
    for each in rules:
        yield each
        yield hand_in(data=DATA)
        yield get(f"{NODE}?fields=provision_state,last_error,extra,properties")
        yield delete(f"{RULES}/{uid(9)}")
        yield patch(NODE, [replace("/extra", {})])
        yield verb("n1", "inspect")
    yield get(f"{NODE}/inventory")


def stories() -> Iterator[Story]:
    yield Story("arguments", arguments())
    yield Story("patches", patches())
    yield Story("conditions", conditions(), "metal3", sample=False)
    yield Story("actions", actions(), "metal3")
    yield Story("failures", failures(), "metal3", sample=False)
