"""The filters of every list, and the lists below a node, a port group and a chassis."""

from collections.abc import Iterator

from rig.differential.stories.lab import NOWHERE, mac
from rig.differential.story import Steps, Story, enroll, get, given, patch, post, replace, uid, verb

CHASSIS, GROUP, INSTANCE = uid(10), uid(21), uid(900)
FLAGS = "true false maybe -"
NODE_IDENTS = f"n1 {uid(2)} n3 n9 {NOWHERE} a%20b -"
# For each list: a filter, its first version, and values. `-` is the empty one.
FILTERS: dict[str, tuple[tuple[str, int, str], ...]] = {
    "nodes": (
        ("chassis_uuid", 1, f"{CHASSIS} {NOWHERE} x -"),
        ("instance_uuid", 1, f"{INSTANCE} {INSTANCE.upper()} {NOWHERE} x -"),
        ("associated", 1, FLAGS),
        ("maintenance", 1, FLAGS),
        ("provision_state", 9, "enroll manageable clean%20wait deleted x -"),
        ("driver", 16, "fake-hardware x -"),
        ("resource_class", 21, "small SMALL -"),
        ("fault", 42, "power%20failure clean%20failure x -"),
        ("conductor_group", 46, "- a a%20b"),
        ("conductor", 49, "conductor.test x -"),
        ("owner", 50, "ann Ann -"),
        ("description_contains", 51, "rack RACK %25 r_ck -"),
        ("retired", 61, FLAGS),
        ("lessee", 65, "bob ann -"),
        ("project", 65, "ann bob -"),
        ("shard", 82, "s1 S2 s1,s2 -"),
        ("sharded", 82, FLAGS),
        ("include_children", 83, FLAGS),
        ("parent_node", 83, f"{uid(1)} n1 {NOWHERE} -"),
        ("instance_name", 104, "web WEB -"),
    ),
    "ports": (
        ("node", 5, NODE_IDENTS),
        ("node_uuid", 1, f"{uid(1)} n1 {NOWHERE} -"),
        ("address", 1, f"{mac(31)} {mac(31).upper()} {mac(99)} x -"),
        ("portgroup", 24, f"g21 {GROUP} none -"),
        ("shard", 82, "s1 S2 s1,s2 -"),
        ("description_contains", 97, "uplink UPLINK none -"),
        ("conductor_groups", 99, "a a,b , -"),
    ),
    "portgroups": (
        ("node", 23, NODE_IDENTS),
        ("address", 23, f"{mac(21)} {mac(21).upper()} {mac(99)} x -"),
        ("conductor_groups", 99, "a , -"),
        ("shard", 106, "s1 s1,s2 -"),
    ),
    "volume/connectors": (("node", 32, NODE_IDENTS),),
    "volume/targets": (("node", 32, NODE_IDENTS),),
    "allocations": (
        ("node", 52, NODE_IDENTS),
        ("resource_class", 52, "small none -"),
        ("state", 52, "active error allocating x -"),
        ("owner", 60, "ann bob -"),
    ),
}
COMBINED = (
    "nodes?associated=true&maintenance=false&retired=false&owner=ann&limit=1",
    "nodes?maintenance=true&retired=true&limit=1",
    f"nodes?instance_uuid={INSTANCE}&limit=1",
    f"nodes?instance_uuid={INSTANCE}&maintenance=true",
    f"nodes?parent_node={uid(1)}&include_children=true",
    f"nodes?parent_node={uid(1)}&include_children=false",
    "nodes?shard=s1&sharded=false",
    "nodes?shard=s1&shard=S2",
    "nodes?conductor=x&limit=1",
    f"ports?node=n1&node_uuid={uid(2)}",
    f"ports?node=n2&address={mac(31)}",
    f"ports?address={mac(31)}&limit=1",
    f"ports?address={mac(31)}&shard=none",
    "ports?node=n1&portgroup=g21",
    "ports?node=n1&shard=s1",
    "ports?node=n1&conductor_groups=a",
    "ports?node=n1&description_contains=uplink",
    "ports?shard=s1&conductor_groups=a",
    f"portgroups?node=n1&address={mac(21)}",
    "portgroups?node=n1&shard=s1",
    "allocations?state=error&limit=1",
    "inspection_rules?phase=main",
    "inspection_rules?phase=x",
    "runbooks?project=true",
)
NESTED = (
    *(f"nodes/n1/{each}" for each in ("ports", "ports/detail", "portgroups", "portgroups/detail")),
    *(f"nodes/n1/volume/{each}" for each in ("connectors", "targets")),
    *(f"portgroups/g21/{each}" for each in ("ports", "ports/detail")),
    *(f"chassis/{CHASSIS}/{each}" for each in ("nodes", "nodes/detail")),
    "nodes/n1/portgroups/g21/ports",
)
NESTED_QUERIES = ("limit=1", "fields=uuid", "detail=true", "node=n2", "sort_dir=desc", "shard=s1")
NESTED_RECORDS = (
    f"nodes/n1/ports/{uid(31)}",
    "nodes/n1/portgroups/g21",
    f"portgroups/g21/ports/{uid(31)}",
    f"nodes/n1/volume/connectors/{uid(41)}",
    f"nodes/n1/volume/targets/{uid(51)}",
    f"chassis/{CHASSIS}/nodes/n1",
    f"chassis/{CHASSIS}/nodes/n1/states",
    f"chassis/{CHASSIS}/nodes/n1/ports",
)


def site() -> Steps:
    yield post("/v1/chassis", {"uuid": CHASSIS})
    first = {"shard": "s1", "description": "top of rack", "instance_name": "web"}
    yield enroll(1, chassis_uuid=CHASSIS, instance_uuid=INSTANCE, **first)
    yield enroll(2, chassis_uuid=CHASSIS, lessee="bob", shard="S2", resource_class="small")
    yield enroll(3, parent_node=uid(1), shard="s1")
    yield from (patch(f"/v1/nodes/{each}", [replace("/owner", "ann")]) for each in ("n1", "n3"))
    yield enroll(4, maintenance=True, retired=True, lessee="ann")
    yield verb("n2", "manage")
    yield post("/v1/allocations", {"uuid": uid(61), "resource_class": "small", "owner": "ann"})
    for number, node in enumerate((1, 1, 2), 1):
        group = {"uuid": uid(20 + number), "name": f"g2{number}", "address": mac(20 + number)}
        port = {"uuid": uid(30 + number), "address": mac(30 + number)}
        port |= {"portgroup_uuid": GROUP} if node == 1 else {"description": "an uplink"}
        connector = {"uuid": uid(40 + number), "type": "iqn", "connector_id": str(number)}
        target = {"uuid": uid(50 + number), "volume_type": "a", "volume_id": "b"}
        owned = {"node_uuid": uid(node)}
        yield post("/v1/portgroups", group | owned)
        yield post("/v1/ports", port | owned)
        yield post("/v1/volume/connectors", connector | owned)
        yield post("/v1/volume/targets", {"boot_index": number, **target, **owned})


def filters(collection: str) -> Steps:
    yield from given(site())
    for name, since, listed in FILTERS[collection]:
        queries = [f"{name}={'' if value == '-' else value}" for value in listed.split()]
        yield from (get(f"/v1/{collection}?{query}") for query in queries)
        for at in (since - 1, since) if since > 1 else (1,):
            yield get(f"/v1/{collection}?{queries[0]}", at=at)
            if collection in ("nodes", "ports", "portgroups"):
                yield get(f"/v1/{collection}/detail?{queries[0]}", at=at)


def combined() -> Steps:
    yield from given(site())
    yield from (get(f"/v1/{each}") for each in COMBINED)
    yield get("/v1/shards")
    yield get("/v1/shards?limit=1")
    for node in ("n1", "n3", "n9"):
        yield get(f"/v1/nodes/{node}/children")
        yield get(f"/v1/nodes/{node}/volume")
    for query in ("node=n1", f"node_uuid={uid(1)}", "node_uuid=n1", "node=n9", ""):
        yield get(f"/v1/nodes/validate?{query}")
    yield get("/v1/nodes/validate?node=n1", at=4)


def nested() -> Steps:
    yield from given(site())
    for path in NESTED:
        yield from (get(f"/v1/{path}?{query}") for query in NESTED_QUERIES)
    for path in NESTED_RECORDS:
        yield get(f"/v1/{path}")
        yield patch(f"/v1/{path}", [replace("/extra", {})])
    yield post("/v1/nodes/n1/ports", {"node_uuid": uid(1), "address": mac(99)})
    yield post("/v1/nodes/n1/portgroups", {"node_uuid": uid(1)})
    yield post(f"/v1/chassis/{CHASSIS}/nodes", {"driver": "fake-hardware"})
    for at in (4, 5):
        yield from (get(f"/v1/nodes/n1{rest}", at=at) for rest in ("", "/ports", "/states"))


def conductors() -> Steps:
    queries = [f"fields={each}" for each in ("hostname", "alive,drivers", "uuid", "created_at")]
    queries += ["detail=true", "colour=red"]
    yield from (get(f"/v1/conductors/conductor.test?{query}") for query in queries)
    queries += [f"sort_key={each}" for each in ("hostname", "alive", "drivers", "online", "x")]
    queries += [f"marker={each}" for each in ("conductor.test", "none", "a:b", "")]
    queries += ["limit=1", "limit=0", "sort_dir=up", "detail=true&fields=alive", "detail=x"]
    yield from (get(f"/v1/conductors?{query}") for query in queries)
    for host in ("CONDUCTOR.TEST", "conductor.test:80", "a:b", "conductor"):
        yield get(f"/v1/conductors/{host}")


def stories() -> Iterator[Story]:
    for collection in FILTERS:
        yield Story(collection.rpartition("/")[2], filters(collection))
    for each in (combined, nested, conductors):
        yield Story(each.__name__, each())
