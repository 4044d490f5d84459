"""Every way in which the docs' commands are not simply run as printed.

A command that is not named here is run. An entry that matches no command is an error.
"""

from typing import NamedTuple


class Change(NamedTuple):
    page: str
    printed: str
    run: str
    reason: str


FIND_RACES = "docs/guides/find-races.md"
MIRROR = "docs/guides/mirror-a-fleet.md"
ON_CALL = "docs/guides/on-call.md"
SWITCH = "docs/guides/switch-from-bmo.md"
TEST_A_CONTROLLER = "docs/guides/test-a-controller.md"
ADMIN_API = "docs/reference/admin-api.md"
COMPATIBILITY = "docs/reference/compatibility.md"
INSTALLATION = "docs/reference/installation.md"
LABS = "docs/reference/labs.md"
OPERATIONS = "docs/reference/operations.md"
OPERATOR = "docs/reference/operator.md"
PERFORMANCE = "docs/reference/performance.md"
POOLS = "docs/reference/pools.md"
RUNNING = "docs/reference/running-the-operator.md"
SCENARIOS = "docs/reference/scenarios.md"
SIMULATOR = "docs/reference/simulator.md"
TESTING = "docs/development/testing.md"

NO_ENGINE = "needs a container engine"
KOPF = "needs PyPI, and the part `controller` plays the example"
BMO = "needs baremetal-operator"

# By page and the command's beginning.
NOT_RUN = {
    ("README.md", "pyrite explore"): BMO,
    (FIND_RACES, "python3 -m venv kopf"): KOPF,
    (FIND_RACES, "pyrite run two-claims.yaml"): KOPF,
    (FIND_RACES, "pyrite explore two-claims.yaml"): KOPF,
    (FIND_RACES, "pyrite explore --keep-going"): BMO,
    (ADMIN_API, "cargo test"): "the part `workspace` runs this test",
    (COMPATIBILITY, "pyrite up"): BMO,
    (COMPATIBILITY, "sed -i 's/if"): BMO,
    (COMPATIBILITY, "sed -i 's/192"): BMO,
    (COMPATIBILITY, "export KUBECONFIG"): BMO,
    (COMPATIBILITY, "go test"): BMO,
    (INSTALLATION, "docker build"): NO_ENGINE,
    (INSTALLATION, "docker run"): NO_ENGINE,
    (TESTING, "cargo test"): "the part `workspace` runs these tests",
    (TESTING, "cd tests"): "it is this very check",
}

UNOPTIMISED = "an optimised build takes minutes, and is not what is tested"
FEWER_RUNS = "the part `explore` plays many runs"
LOOPBACK = "tests stay on loopback"
# A second simulator stands in for the reader's own Ironic.
ORIGINAL = "127.0.0.1:6390"

CHANGES = [
    Change("README.md", "cargo install", "cargo install --debug", UNOPTIMISED),
    Change(MIRROR, "https://ironic.example:6385", f"http://{ORIGINAL}", LOOPBACK),
    Change(ON_CALL, "apply -k", "kustomize", "the cluster has no Prometheus operator"),
    Change(SWITCH, "https://ironic.example:6385", f"http://{ORIGINAL}", LOOPBACK),
    Change(INSTALLATION, "cargo install", "cargo install --debug", UNOPTIMISED),
    Change(INSTALLATION, "maturin build --profile dist", "maturin build", UNOPTIMISED),
    Change(PERFORMANCE, "target/release/pyrite", "pyrite", UNOPTIMISED),
    Change(PERFORMANCE, "--runs 1000", "--runs 20", FEWER_RUNS),
    Change(RUNNING, "ironic-east.example", "127.0.0.1", LOOPBACK),
    Change(SCENARIOS, "--runs 100000", "--runs 20", FEWER_RUNS),
]

NODES = "pyrite sim --nodes 3"
ESTABLISHED = "kubectl wait --for condition=Established crd --all"
CRDS = ["pyrite crds | kubectl apply -f -", ESTABLISHED]


def metal3(address: str = "127.0.0.1:6385", flags: str = "") -> list[str]:
    operator = f"pyrite operator --ironic-endpoint http://{address} {flags}"
    return [f"pyrite sim --listen {address}", *CRDS, operator]


def until(state: str) -> str:
    condition = f"jsonpath={{.status.provisioning.state}}={state}"
    return f"kubectl wait baremetalhost --all --timeout 2m --for '{condition}'"


def accepted(kind: str) -> list[str]:
    wait = f"kubectl wait hostfirmware{kind} worker-0 --timeout 2m --for condition="
    return [f"{wait}ChangeDetected", f"{wait}Valid"]


# `$YAML/PAGE-N.yaml` is the Nth YAML block of a page.
HOST = ['kubectl apply -f "$YAML/operator-1.yaml"', until("provisioned")]
POOL = [
    'for n in 0 1 2 3; do sed "s/worker-0/worker-$n/; s/:01/:1$n/; s/Systems.1/&$n/; /image:/d" '
    '"$YAML/operator-1.yaml" | kubectl apply -f -; done',
    "kubectl label baremetalhost --all pool=workers",
    until("available"),
]

# What the text around a command tells the reader to have, by page and the command's beginning.
BEFORE = {
    (MIRROR, "pyrite clone"): [*metal3(ORIGINAL), *HOST],
    (ON_CALL, "kubectl describe"): [*metal3(), *HOST],
    (SWITCH, "export"): [*metal3(ORIGINAL), *HOST],
    (SWITCH, "kubectl -n"): ["kubectl apply -k deploy/base"],
    (TEST_A_CONTROLLER, "cat > keeper.py"): ["mkdir empty && cd empty"],
    (ADMIN_API, "pyrite ctl fail"): [NODES],
    (COMPATIBILITY, "OS_CLOUD"): [NODES, 'cp "$YAML/compatibility-1.yaml" clouds.yaml'],
    (OPERATIONS, "pyrite ctl steps"): [NODES],
    (OPERATOR, "pyrite operator"): [NODES, ESTABLISHED],
    (OPERATOR, "kubectl patch hostfirmwaresettings"): HOST,
    (POOLS, "kubectl explain"): [
        *metal3(flags="--enable-machines"),
        # A CRD's schema is published some time after it is established.
        "for _ in {1..500}; do kubectl get --raw /openapi/v3 | grep -c pyrite.dev && break; done",
    ],
    (POOLS, "kubectl apply"): [*POOL, 'cp "$YAML/pools-1.yaml" workers.yaml'],
    (RUNNING, "pyrite operator --shard"): [NODES, *CRDS],
    (SCENARIOS, "pyrite run --cluster"): metal3(),
    (SIMULATOR, "pyrite proxy"): [NODES],
    (TESTING, "python3 -m rig.differential"): ["cargo build", "cd tests"],
}

# What the text says will follow, where the command's own status does not show it.
AFTER = {
    (MIRROR, "pyrite ctl journal"): [
        "pyrite ctl servers show 'default~worker-0' | grep -E 'ProcTurboMode +Disabled'"
    ],
    (LABS, "pyrite sim --list-configs"): ['pyrite sim --config "$YAML/labs-1.yaml"'],
    (OPERATIONS, "pyrite ctl steps"): ['pyrite sim --config "$YAML/operations-1.yaml"'],
    (OPERATOR, "kubectl patch hostfirmwaresettings"): accepted("settings"),
    (OPERATOR, "kubectl patch hostfirmwarecomponents"): accepted("components"),
    (POOLS, "kubectl scale"): [
        "kubectl wait machinedeployment/workers --timeout 2m --for condition=Ready",
        'test "$(pyrite ctl servers | grep -c os-2.qcow2)" = 4',
        "kubectl create namespace pool && kubectl create namespace team-a",
        'kubectl apply -f "$YAML/pools-2.yaml"',
    ],
    (SCENARIOS, "pyrite run --list"): ['pyrite run "$YAML/scenarios-1.yaml"'],
}
