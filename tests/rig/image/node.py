"""Does for one Deployment what a kubelet would, and for one Service what kube-proxy would."""

import base64
import contextlib
import json
import os
import selectors
import socket
import socketserver
import subprocess
import threading
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rig.cache import programs
from rig.image.buildah import Image
from rig.processes import ROOT, RigError, Services

Object = dict[str, Any]
NAMESPACE = "baremetal-operator-system"
ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


def port_of(container: Object, name: str) -> int:
    return next(int(it["containerPort"]) for it in container["ports"] if it["name"] == name)


def relay(one: socket.socket, other: socket.socket) -> None:
    with contextlib.suppress(ConnectionError), selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, (one, other))
        selector.register(other, selectors.EVENT_READ, (other, one))
        while True:
            source, sink = selector.select()[0][0].data
            if not (data := source.recv(65536)):
                return
            sink.sendall(data)


class Node:
    def __init__(self, services: Services, image: Image, kubeconfig: Path) -> None:
        self.services, self.image, self.kubeconfig = services, image, kubeconfig
        self.hosts: list[str] = []

    def kubectl(self, *words: str, given: str | None = None) -> str:
        access = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.services.state}/kubectl"]
        command = [str(programs("kube") / "kubectl"), *access, "-n", NAMESPACE, *words]
        ended = subprocess.run(command, cwd=ROOT, input=given, capture_output=True, text=True)
        if ended.returncode:
            raise RigError(f"kubectl {' '.join(words[:3])}: {ended.stderr}")
        return ended.stdout

    def get(self, kind: str, name: str) -> Object:
        return dict(json.loads(self.kubectl("get", kind, name, "-o", "json")))

    def files(self, volume: Object) -> dict[str, str]:
        if "secret" in volume:
            data = self.get("secret", volume["secret"]["secretName"])["data"]
            return {name: base64.b64decode(value).decode() for name, value in data.items()}
        if "configMap" in volume:
            return dict(self.get("configmap", volume["configMap"]["name"])["data"])
        return dict(volume["emptyDir"])

    def mount(self, folder: Path, files: dict[str, str], path: str, writable: bool) -> str:
        folder.mkdir(parents=True)
        folder.chmod(0o777 if writable else 0o755)
        for name, text in files.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o644)
        return f"--volume={folder}:{path}:{'rw' if writable else 'ro'}"

    def account(self, folder: Path, name: str) -> list[str]:
        cluster = json.loads(self.kubeconfig.read_text())["clusters"][0]["cluster"]
        files = {
            "ca.crt": Path(cluster["certificate-authority"]).read_text(),
            "namespace": NAMESPACE,
            "token": self.kubectl("create", "token", name).strip(),
        }
        return [
            self.mount(folder, files, ACCOUNT, writable=False),
            "--env=KUBERNETES_SERVICE_HOST=127.0.0.1",
            f"--env=KUBERNETES_SERVICE_PORT={urlsplit(cluster['server']).port}",
        ]

    def variables(self, name: str, container: Object) -> list[str]:
        found: dict[str, str] = {}
        for source in container.get("envFrom", []):
            found |= self.files({"configMap": source["configMapRef"]})
        fields = {"metadata.name": name, "metadata.namespace": NAMESPACE}
        for it in container.get("env", []):
            found[it["name"]] = it.get("value") or fields[it["valueFrom"]["fieldRef"]["fieldPath"]]
        return [f"--env={key}={value}" for key, value in found.items()]

    def start(self, deployment: str) -> Object:
        """Gives its container once the probes pass. Its volumes are below the services' state."""
        pod = self.get("deployment", deployment)["spec"]["template"]["spec"]
        [container], folder = pod["containers"], self.services.state / deployment
        volumes = {volume["name"]: volume for volume in pod.get("volumes", [])}
        flags = self.variables(deployment, container)
        for it in container.get("volumeMounts", []):
            files, writable = self.files(volumes[it["name"]]), not it.get("readOnly")
            flags.append(self.mount(folder / it["name"], files, it["mountPath"], writable))
        if pod.get("automountServiceAccountToken", True):
            flags += self.account(folder / "account", pod["serviceAccountName"])
        line = [*container.get("command", self.image.entrypoint), *container["args"]]
        self.services.start(
            deployment, [*self.image.container(deployment, flags, self.hosts), *line]
        )
        for probe in (container[it]["httpGet"] for it in ("livenessProbe", "readinessProbe")):
            port = port_of(container, probe["port"])
            self.services.await_url(f"http://127.0.0.1:{port}{probe['path']}")
        if (user := user_of(line)) != pod["securityContext"]["runAsUser"]:
            raise RigError(f"the image's user is {user}, which is not that of {deployment}")
        return dict(container)

    def expose(self, service: str, container: Object) -> None:
        """Containers that start later find it by its name."""
        self.hosts.append(f"{service}.{NAMESPACE}.svc")
        for it in self.get("service", service)["spec"]["ports"]:
            if (target := port_of(container, it["targetPort"])) != it["port"]:
                self.forward(it["port"], target)

    def forward(self, port: int, target: int) -> None:
        class Handler(socketserver.BaseRequestHandler):
            def handle(self) -> None:
                with socket.create_connection(("127.0.0.1", target)) as onward:
                    relay(self.request, onward)

        server = socketserver.ThreadingTCPServer(("127.0.0.1", port), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.services.enter_context(server)
        self.services.callback(server.shutdown)


def user_of(line: list[str]) -> int:
    """Of the one process with this command line. Only this run's processes are to be seen."""
    wanted = b"".join(os.fsencode(word) + b"\0" for word in line)
    [process] = [it for it in Path("/proc").glob("[0-9]*") if command_of(it) == wanted]
    return process.stat().st_uid


def command_of(process: Path) -> bytes:
    try:
        return (process / "cmdline").read_bytes()
    except OSError:
        return b""
