"""What `tests/run` can run. To add a part, write a function and give it a row in PARTS."""

import contextlib
import os
import random
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rig import (
    browser,
    clients,
    examples,
    image,
    installation,
    ironic,
    kube,
    outside,
    rollout,
    soak,
)
from rig.cache import installed, programs
from rig.manual import checks, reading
from rig.mutants import blind, planted
from rig.mutants import outside as planted_outside
from rig.processes import ROOT, RigError, Services, Variables, release_build, run, spawned

# Every part uses the same packages and features, so that nothing is built twice.
CARGO_TEST = ["cargo", "test", "--locked", "--workspace", "--features", "components"]
REAL_IRONIC_TESTS = "real_ironic::"
SLOW_IRONIC_TESTS = "real_ironic::full::"
# The stories on real Ironic mostly wait for it.
AT_ONCE = f"--test-threads={ironic.MACHINES}"
MOSTLY_WAITING = f"--test-threads={2 * (os.cpu_count() or 1)}"
WHOLE_CLUSTER_TESTS = "whole_cluster::"
RELEASE_TESTS = "releases::"
# The tests that cannot share the components of `workspace`, each with its part.
SET_APART = {
    REAL_IRONIC_TESTS: "real-ironic",
    WHOLE_CLUSTER_TESTS: "whole-cluster",
    RELEASE_TESTS: "releases",
}
SKIP_SET_APART = [word for tests in SET_APART for word in ("--skip", tests)]
# These mostly wait, so they run beside the others.
WAITING_PARTS = ("whole-cluster", "releases", "page", "examples", "controller", "outside-mutants")
RACE_TESTS = ("detach_then_delete::", "forced_detach::", "deletion::")
ROUNDS = 20
ORDERS = 10
EXPLORER_RUNS = 50_000
# How many times CI's number of cases.
FUZZING_EFFORT = 30
# A load process ends by itself after this long, even if the rig is killed outright.
LOAD_SECONDS = 3600


@dataclass(frozen=True)
class Part:
    summary: str
    run: Callable[[Variables], None]
    components: Sequence[Callable[[Services], Variables]] = ()
    played: Literal["always", "with --full", "when named"] = "always"


def tools(_services: Services) -> Variables:
    return {
        "PYRITE_TEST_CURL": str(programs("curl") / "curl"),
        "PYRITE_TEST_PROMTOOL": str(installed("promtool") / "usr/bin/promtool"),
    }


def system_tests(*filters: str) -> list[str]:
    """The command for some whole-system tests. Cargo would let a stale filter pass."""
    command = [*CARGO_TEST, "--quiet", "--test", "system", "--"]
    for name in filters:
        with tempfile.TemporaryFile("w+") as listing:
            run([*command, "--list", name], stdout=listing)
            listing.seek(0)
            if ": test" not in listing.read():
                raise RigError(f"no whole-system test matches {name}")
    return [*command, *filters]


def workspace(variables: Variables) -> None:
    run([*CARGO_TEST, "--no-fail-fast", "--", MOSTLY_WAITING, *SKIP_SET_APART], variables)


def real_ironic(variables: Variables) -> None:
    run([*system_tests(REAL_IRONIC_TESTS), "--skip", SLOW_IRONIC_TESTS, AT_ONCE], variables)


def real_ironic_full(variables: Variables) -> None:
    run([*system_tests(SLOW_IRONIC_TESTS), AT_ONCE], variables)


def old_ironic(variables: Variables) -> None:
    # The other story of detach:: needs API 1.110, to abort a deployment.
    stories = "lifecycle::", "detach::a_host_that_is_deleted"
    run([*system_tests(*(REAL_IRONIC_TESTS + each for each in stories)), AT_ONCE], variables)


def whole_cluster(variables: Variables) -> None:
    run(system_tests(f"{WHOLE_CLUSTER_TESTS}a_sample"), variables)


def whole_cluster_full(variables: Variables) -> None:
    run(system_tests(f"{WHOLE_CLUSTER_TESTS}the_library"), variables)


def releases(variables: Variables) -> None:
    run(system_tests(RELEASE_TESTS), variables)


def metal3_crds(variables: Variables) -> None:
    crds = Path(os.environ.get("METAL3_CRDS", ""))
    if not crds.is_file():
        raise RigError("METAL3_CRDS must name a YAML file of baremetal-operator's CRDs")
    variables = {**variables, "METAL3_CRDS": str(crds.resolve())}
    run([*system_tests("kinds::metal3_crds"), "--include-ignored"], variables)
    run([*system_tests(), *SKIP_SET_APART], variables)


def under_load(variables: Variables) -> None:
    command = system_tests(*RACE_TESTS)
    spin = f"import signal\nsignal.alarm({LOAD_SECONDS})\nwhile True: pass"
    with contextlib.ExitStack() as stack:
        cores = range(os.cpu_count() or 1)
        load = [stack.enter_context(spawned([sys.executable, "-c", spin])) for _ in cores]
        for number in range(1, ROUNDS + 1):
            print(f"round {number} of {ROUNDS}, with {len(load)} cores busy", file=sys.stderr)
            run(command, variables)
        if any(process.poll() is not None for process in load):
            raise RigError("the load ended before the last round did")


def speed(variables: Variables) -> None:
    run([*system_tests("lifecycle::instant_timing"), "--nocapture"], variables)


def fuzz(variables: Variables) -> None:
    seed = os.environ.get("PYRITE_TEST_SEED") or str(random.randrange(1 << 32))
    print(f"PYRITE_TEST_SEED={seed}", file=sys.stderr)
    effort = {"PYRITE_TEST_SEED": seed, "PYRITE_TEST_EFFORT": str(FUZZING_EFFORT)}
    run(system_tests("properties::"), {**variables, **effort})


def orders(_variables: Variables) -> None:
    program = release_build()
    for seed in range(1, ORDERS + 1):
        run([program, "run", "--all", "--seed", str(seed)])


def explore(*flags: str) -> Callable[[Variables], None]:
    return lambda _: run([release_build(), "explore", "--runs", str(EXPLORER_RUNS), *flags])


def differential(*flags: str) -> Callable[[Variables], None]:
    def compare(variables: Variables) -> None:
        python(variables, "unittest", "--quiet", "rig.differential.test_compare")
        python(variables, "rig.differential", "--lanes", "2", *flags)

    return compare


def python(variables: Variables, *arguments: str) -> None:
    variables = {**variables, "PYTHONPATH": str(ROOT / "tests")}
    run([sys.executable, "-B", "-m", *arguments], variables)


def docs_audit(variables: Variables) -> None:
    python(variables, "unittest", "--quiet", "rig.manual.test_manual")
    checks.audit(reading.pages(ROOT), PARTS)


def docs(variables: Variables) -> None:
    checks.audit(reading.pages(ROOT), PARTS)
    python(variables, "rig.manual")


PARTS = {
    "patches": Part("the planted bugs still apply", planted.check_patches),
    "workspace": Part("every test but those of the next three", workspace, [tools, kube.start]),
    "real-ironic": Part("the operator on real Ironic", real_ironic, [kube.start, ironic.start]),
    "whole-cluster": Part(
        "a sample of the library through `run --cluster`", whole_cluster, [kube.start]
    ),
    "releases": Part("the operator with the CRDs of other Metal3 releases", releases, [kube.start]),
    "tempest": Part("Ironic's own API suite on the simulator", clients.tempest),
    "clients": Part(
        "openstacksdk, the `baremetal` CLI and Ansible on the simulator", clients.lives
    ),
    "page": Part("the live page and the HTML report in Chromium", browser.pages),
    "examples": Part("the Python and Go clients, and the examples", examples.scripts),
    "client-clusters": Part(
        "the clients' tests, with `pyrite up` too", examples.with_clusters, played="with --full"
    ),
    "image": Part("the simulator and the operator in the image", image.check, played="with --full"),
    "controller": Part("the explorer finds the race in a kopf controller", outside.controller),
    "outside-mutants": Part(
        "planted bugs show in an operator that runs as a process", planted_outside.sample
    ),
    "proxy": Part("the proxy's rules in front of real Ironic", outside.proxy),
    "docs-audit": Part("every command in the docs will be run, or has a reason", docs_audit),
    "differential": Part("the simulator answers as real Ironic does", differential("--sample")),
    "differential-full": Part("the same, in every story", differential(), played="with --full"),
    "differential-old": Part(
        "the sample, on the oldest Ironic with API 1.89",
        differential("--old"),
        played="with --full",
    ),
    "old-ironic": Part(
        "the operator's life cycle on that Ironic",
        old_ironic,
        [kube.start, ironic.start_old],
        played="with --full",
    ),
    "real-ironic-full": Part(
        "firmware, RAID, data images, subscriptions and interruptions on real Ironic",
        real_ironic_full,
        [kube.start, ironic.start],
        played="with --full",
    ),
    "whole-cluster-full": Part(
        "the whole library through `run --cluster`",
        whole_cluster_full,
        [kube.start],
        played="with --full",
    ),
    "installation": Part(
        "a binary from git, from the crates and from a wheel",
        installation.check,
        played="with --full",
    ),
    "docs": Part("the commands in the README and the docs", docs, played="with --full"),
    "under-load": Part(
        f"the detach and deletion stories, {ROUNDS} times with every core busy",
        under_load,
        [kube.start],
        played="with --full",
    ),
    "speed": Part(
        "print how long a new host takes to be provisioned",
        speed,
        [kube.start],
        played="with --full",
    ),
    "metal3-crds": Part(
        "the whole-system tests with the CRDs of the file $METAL3_CRDS",
        metal3_crds,
        [tools, kube.start],
        played="when named",
    ),
    "go-operator": Part(
        "the findings in the program $BAREMETAL_OPERATOR", outside.go_operator, played="when named"
    ),
    "orders": Part(f"the library in {ORDERS} other orders", orders, played="with --full"),
    "fuzz": Part("the property tests, for longer and with a new seed", fuzz, played="with --full"),
    "soak": Part("200 hosts on real processes that keep failing", soak.soak, played="with --full"),
    "mutants": Part("the explorer finds each planted bug", planted.hunt, played="with --full"),
    "outside-mutants-full": Part(
        "a bug breaks each promise from outside, and the search finds three",
        planted_outside.whole,
        played="with --full",
    ),
    "outside-library": Part(
        "the library, with the operator as a process", outside.library, played="with --full"
    ),
    "blind-mutants": Part(
        f"print how many of {blind.SAMPLE} changes by cargo-mutants are caught",
        blind.measure,
        played="when named",
    ),
    "explore": Part(f"{EXPLORER_RUNS:,} runs of the explorer", explore(), played="with --full"),
    "explore-pools": Part("as many, each with a pool", explore("--pools"), played="with --full"),
    "explore-dense": Part("as many, each of them dense", explore("--dense"), played="with --full"),
    "rollout": Part(
        "print how long a large rollout takes to play", rollout.measure, played="with --full"
    ),
}
