"""A real API server with etcd, the garbage collector and the namespace controller."""

import json
import secrets
from pathlib import Path

from rig.cache import programs
from rig.processes import Services, Variables, free_ports, run


def start(services: Services, server_flags: Variables | None = None) -> Variables:
    """Owned objects are collected, though not until up to 30 s after their CRD appears."""
    binaries, state = programs("kube"), services.state / "kube"
    state.mkdir()
    run([programs("helpers") / "python", "-m", "trustme", "-q", "-d", state, "-i", "127.0.0.1"])
    ca, key, token = state / "client.pem", state / "server.key", secrets.token_hex(16)
    (state / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")

    port, client_port, peer_port = free_ports(3)
    server = f"https://127.0.0.1:{port}"
    etcd, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
    kubeconfig = state / "kubeconfig"
    kubeconfig.write_text(kubeconfig_for(server, ca, token))

    def launch(program: str, flags: dict[str, object]) -> None:
        arguments = [f"--{flag}={value}" for flag, value in flags.items()]
        services.start(program, [binaries / program, *arguments])

    launch(
        "etcd",
        {
            "data-dir": state / "etcd",
            "listen-client-urls": etcd,
            "advertise-client-urls": etcd,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
        },
    )
    launch(
        "kube-apiserver",
        {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": port,
            "tls-cert-file": state / "server.pem",
            "tls-private-key-file": key,
            "token-auth-file": state / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
            "service-account-issuer": "https://127.0.0.1",
            "service-cluster-ip-range": "127.1.0.0/24",
            "endpoint-reconciler-type": "none",
            "disable-admission-plugins": "ServiceAccount",
            **(server_flags or {}),
        },
    )
    services.await_url(f"{server}/readyz", {"Authorization": f"Bearer {token}"}, ca)
    launch(
        "kube-controller-manager",
        {
            "kubeconfig": kubeconfig,
            "controllers": "garbagecollector,namespace",
            "leader-elect": "false",
            "secure-port": 0,
            # This etcd cannot stream lists, and each refusal would be logged as an error.
            "feature-gates": "WatchListClient=false",
        },
    )
    return {"PYRITE_TEST_KUBECONFIG": str(kubeconfig), "PYRITE_TEST_KUBE_PROGRAMS": str(binaries)}


def kubeconfig_for(server: str, ca: Path, token: str) -> str:
    cluster = {"server": server, "certificate-authority": str(ca)}
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "local",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
        }
    )
