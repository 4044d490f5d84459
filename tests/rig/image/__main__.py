"""The story of the part `image`, which starts this with a network and processes of its own."""

import json
import os
import secrets
import sys
from pathlib import Path

from rig import kube
from rig.image.buildah import Image
from rig.image.node import Node
from rig.processes import RigError, fresh_services, run_main

OPERATOR = "baremetal-operator-controller-manager"
HOST = {
    "apiVersion": "metal3.io/v1alpha1",
    "kind": "BareMetalHost",
    "metadata": {"name": "worker"},
    "spec": {
        "online": True,
        "bootMACAddress": "52:54:00:00:00:01",
        "bmc": {
            "address": "redfish-virtualmedia://bmc.test/redfish/v1/Systems/1",
            "credentialsName": "bmc",
        },
        "image": {"url": "http://images.test/os.qcow2", "checksum": "http://images.test/os.sha256"},
    },
}


def deploy(node: Node) -> None:
    """The operator has only the setting that Metal3's quick start gives it."""
    node.kubectl("apply", "-k", "deploy/base")
    node.kubectl("create", "configmap", "ironic", "--from-literal=IRONIC_NAME=ironic")
    token = f"--from-literal=token={secrets.token_hex(16)}"
    node.kubectl("create", "secret", "generic", "pyrite-admin", token)
    node.kubectl("create", "-f", "deploy/simulator-quick-start/crd.yaml")
    node.kubectl("wait", "--for=condition=Established", "crd", "--all")
    node.kubectl("apply", "-k", "deploy/simulator-quick-start")


def provision(node: Node) -> None:
    login = ["--from-literal=username=admin", "--from-literal=password=secret"]
    node.kubectl("create", "secret", "generic", "bmc", *login)
    node.kubectl("create", "-f", "-", given=json.dumps(HOST))
    provisioned = "--for=jsonpath={.status.provisioning.state}=provisioned"
    node.kubectl("wait", "baremetalhost", "worker", provisioned, "--timeout=3m")


def main() -> None:
    if os.getpid() != 1:
        raise RigError("the containers would listen on this machine's network: use tests/run image")
    with fresh_services() as services:
        image = Image(Path(sys.argv[1]), services.state)
        scenario = [*image.container("scenario"), *image.entrypoint, "run", "forced-detach"]
        services.prepare("scenario", scenario)
        node = Node(services, image, Path(kube.start(services)["PYRITE_TEST_KUBECONFIG"]))
        deploy(node)
        node.expose("ironic", node.start("pyrite-simulator"))
        node.start(OPERATOR)
        provision(node)
        holder = node.get("lease", "baremetal-operator")["spec"]["holderIdentity"]
        if not holder.startswith(OPERATOR):
            raise RigError(f"the lease is held by {holder}")
        print("the image's operator has provisioned a host on its simulator", file=sys.stderr)


run_main(main)
