"""Every way in which the docs' commands are not simply run as printed.

A command that is not named here is run. An entry that matches no command is an error.
"""

from typing import NamedTuple


class Change(NamedTuple):
    page: str
    printed: str
    run: str
    reason: str


NO_ENGINE = "needs a container engine"
NO_KUBELET = "needs a running pod, and the tests' cluster has no kubelet"
KOPF = "needs PyPI, and the part `controller` plays the example"
CLAIMS = "--crds crd.yaml --controller 'kopf/bin/kopf run --standalone -A claims.py'"

# By page and whole command, with its white space and line continuations as single spaces.
NOT_RUN = {
    ("docs/clients.md", (
        "IRONIC_ENDPOINT=http://127.0.0.1:6385/v1/ DEPLOY_ISO_URL=http://images.test/agent.iso "
        "DEPLOY_KERNEL_URL=http://images.test/kernel DEPLOY_RAMDISK_URL=http://images.test/ramdisk "
        "baremetal-operator -webhook-port 0 -metrics-addr 0 -health-addr 0"
    )): "needs the Go operator",
    ("docs/differential.md", "python3 -m rig.differential --reuse # every story"):
        "the part `differential-full` plays every story",
    ("docs/installation.md", "docker build -t pyrite ."): NO_ENGINE,
    ("docs/installation.md", "docker run --rm pyrite run forced-detach"): NO_ENGINE,
    ("docs/installation.md",
     "docker run --rm -p 127.0.0.1:6385:6385 pyrite sim --listen 0.0.0.0:6385 --insecure-admin"):
        NO_ENGINE,
    ("docs/shards.md", "kubectl --selector"): "it only names a flag",
    ("docs/simulator-deployment.md",
     "kubectl -n baremetal-operator-system port-forward service/ironic 6385"): NO_KUBELET,
    ("docs/examples.md", "cargo test --test example"): "the part `workspace` runs this test",
    ("docs/your-program.md", "python3 -m venv kopf && kopf/bin/pip install kopf pykube-ng"): KOPF,
    ("docs/your-program.md", f"pyrite run two-claims.yaml {CLAIMS}"): KOPF,
    ("docs/your-program.md", f"pyrite explore two-claims.yaml {CLAIMS}"): KOPF,
    ("docs/your-program.md", (
        "pyrite explore --keep-going --out findings --operator "
        "'baremetal-operator -webhook-port 0 -metrics-addr 0 -health-addr 0'"
    )): "needs the Go operator",
    ("docs/testing.md", "cargo test --workspace"): "the part `workspace` runs these tests",
    ("docs/testing.md", "cd tests && python3 -m rig.manual docs/ctl.md"): "it is this very check",
    ("docs/upstream-e2e.md", (
        "sed -i 's/if e2eConfig.GetBoolVariable(\"DEPLOY_IRONIC\") {/if false {/' "
        "test/e2e/e2e_suite_test.go"
    )): "needs baremetal-operator's source",
}  # fmt: skip

UNOPTIMISED = "an optimised build takes ten minutes, and is not what is tested"
FEWER_RUNS = "the part `explore` plays many runs"
LOOPBACK = "tests stay on loopback"

CHANGES = [
    Change("README.md", "cargo install", "cargo install --debug", UNOPTIMISED),
    Change("docs/installation.md", "cargo install", "cargo install --debug", UNOPTIMISED),
    Change("docs/installation.md", "maturin build --release", "maturin build", UNOPTIMISED),
    Change("docs/performance.md", "target/release/pyrite", "pyrite", UNOPTIMISED),
    Change("docs/performance.md", "--runs 1000", "--runs 20", FEWER_RUNS),
    Change("docs/explorer.md", "--runs 100000", "--runs 20", FEWER_RUNS),
    Change("docs/explorer.md", "--runs 9000", "--runs 4020", FEWER_RUNS),
    Change(
        "docs/explorer.md", "explore forced-detach", "explore forced-detach --runs 20", FEWER_RUNS
    ),
    Change("docs/explorer.md", "--pools", "--pools --runs 20", FEWER_RUNS),
    Change("docs/cluster-runs.md", "your-operator", "pyrite operator", "it is a placeholder"),
    Change("docs/cluster-runs.md", "--all", "forced-detach", "`whole-cluster-full` plays them all"),
    Change("docs/upstream-e2e.md", "192.168.222.1", "127.0.0.1", LOOPBACK),
    Change("docs/shards.md", "ironic-east.example", "127.0.0.1", LOOPBACK),
    Change("docs/shards.md", "ironic-west.example", "127.0.0.1", LOOPBACK),
]

SIMULATOR = "pyrite sim --nodes 3"
ESTABLISHED = "kubectl wait --for condition=Established crd --all"
CRDS = ["pyrite crds | kubectl apply -f -", ESTABLISHED]
OPERATOR = "pyrite operator --ironic-endpoint http://127.0.0.1:6385"
SECRETS = [
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=ironic",
    "htpasswd -nbB ironic secret > htpasswd",
    "echo secret > token",
]


def until(state: str) -> str:
    condition = f"jsonpath={{.status.provisioning.state}}={state}"
    return f"kubectl wait baremetalhost --all --timeout 2m --for '{condition}'"


def accepted(twin: str) -> list[str]:
    wait = f"kubectl wait hostfirmware{twin} worker-0 --timeout 2m --for condition="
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
    ("docs/admin-api.md", "curl http"): [SIMULATOR],
    ("docs/clients.md", "OS_CLOUD"): ['cp "$YAML/clients-1.yaml" clouds.yaml'],
    ("docs/cluster-runs.md", "pyrite sim"): CRDS,
    ("docs/differential.md", "cargo build"): ["cd tests"],
    ("docs/proxy.md", "pyrite proxy"): [SIMULATOR],
    ("docs/inspection.md", "curl"): [
        SIMULATOR,
        "pyrite ctl pause --state 'inspect wait' --name hold",
        "verb() { curl -X PUT http://127.0.0.1:6385/v1/nodes/node-0/states/provision --json "
        '"{\\"target\\": \\"$1\\"}" -H "X-OpenStack-Ironic-API-Version: latest"; }',
        "verb manage && pyrite ctl wait node-0 --state manageable --unlocked",
        "verb inspect && pyrite ctl wait node-0 --rule hold --unlocked",
    ],
    ("docs/operator-hardware.md", "kubectl patch hostfirmwaresettings"): [
        SIMULATOR,
        *CRDS,
        OPERATOR,
        *HOST,
    ],
    ("docs/operator-switching.md", "pyrite operator --dry-run"): [
        SIMULATOR,
        *CRDS,
        "IRONIC_ENDPOINT=http://127.0.0.1:6385",
    ],
    ("docs/operator-switching.md", "kubectl -n"): ["kubectl apply -k deploy/base"],
    ("docs/operator.md", "pyrite operator --ironic"): [SIMULATOR, ESTABLISHED],
    ("docs/operator.md", "kubectl delete"): [
        *HOST,
        "server=$(pyrite ctl servers list 'default~worker-0' | awk 'NR == 2 { print $1 }')",
        'pyrite ctl servers set "$server" bmc.reachable=false',
    ],
    ("docs/pools.md", "kubectl explain"): [
        *CRDS,
        # A CRD's schema is published some time after it is established.
        "for _ in {1..500}; do kubectl get --raw /openapi/v3 | grep -c pyrite.dev && break; done",
    ],
    ("docs/pools.md", "kubectl apply"): [
        "pyrite sim",
        f"{OPERATOR} --enable-machines",
        *POOL,
        'cp "$YAML/pools-1.yaml" workers.yaml',
    ],
    ("docs/shards.md", "pyrite operator --shard east"): ["pyrite sim", *CRDS],
    ("docs/shards.md", "kubectl label"): [
        'kubectl apply -f "$YAML/operator-1.yaml"',
        "kubectl label baremetalhost worker-0 rack=3 pyrite.dev/owner=east",
    ],
    ("docs/sandboxes.md", "curl -X PUT"): [SIMULATOR],
    ("docs/simulator-deployment.md", "PYRITE_ADMIN_TOKEN_FILE"): [
        "pyrite sim --admin-token-file token"
    ],
    ("docs/snapshots.md", "curl http"): [SIMULATOR],
    ("docs/upstream-e2e.md", "pyrite sim --config"): SECRETS,
}

# What the text says will follow, where the command's own status does not show it.
AFTER = {
    ("README.md", "pyrite run forced-detach"): ['pyrite run "$YAML/README-1.yaml"'],
    ("docs/inspection.md", "curl"): ["pyrite ctl wait node-0 --state manageable"],
    ("docs/operator-hardware.md", "kubectl patch hostfirmwaresettings"): accepted("settings"),
    ("docs/operator-hardware.md", "kubectl patch hostfirmwarecomponents"): accepted("components"),
    ("docs/pools.md", "kubectl scale"): [
        "kubectl wait machinedeployment/workers --timeout 2m --for condition=Ready",
        'test "$(pyrite ctl servers | grep -c os-2.qcow2)" = 4',
    ],
    ("docs/shards.md", "kubectl label"): [until("provisioned")],
    ("docs/operator.md", "kubectl annotate"): [
        "kubectl wait baremetalhost worker-0 --timeout 2m --for delete"
    ],
}

# Output whose later columns, such as an age, differ between runs: how many are compared.
STABLE_COLUMNS = {("docs/pools.md", "kubectl get machines"): 3}
