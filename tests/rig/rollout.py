"""A benchmark: how long the rollout of a large pool takes to play."""

import json
import tempfile
import time
from pathlib import Path

from rig.processes import Variables, release_build, run

MACHINES = 1000
SURGE_PERCENT = 10


def story() -> dict[str, object]:
    pool = {"kind": "MachineDeployment", "metadata": {"name": "workers"}}
    strategy = {"rollingUpdate": {"maxSurge": f"{SURGE_PERCENT}%"}}
    hosts = MACHINES + MACHINES * SURGE_PERCENT // 100
    steps: list[object] = [{"host": {"name": f"worker-{number}"}} for number in range(hosts)]
    for release, verb in enumerate(["apply", "patch"], start=1):
        url = f"http://images.test/os-{release}"
        template = {"spec": {"image": {"url": f"{url}.qcow2", "checksum": f"{url}.sha256"}}}
        spec = {"replicas": MACHINES, "strategy": strategy, "template": template}
        counts = dict.fromkeys(["replicas", "readyReplicas", "updatedReplicas"], MACHINES)
        done = {"status": {"observedGeneration": release, **counts}}
        steps.append({verb: {**pool, "spec": spec}})
        steps.append({"wait": {"kind": pool["kind"], "name": "workers", "has": done}})
    return {"name": "large-rollout", "steps": steps}


def measure(_variables: Variables) -> None:
    program = release_build()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w") as timeline:
        file = Path(folder) / "large-rollout.json"
        file.write_text(json.dumps(story(), indent=1))
        began = time.monotonic()
        run([program, "run", str(file)], stdout=timeline)
        seconds = time.monotonic() - began
    print(f"{MACHINES} Machines were provisioned and rolled to a new image in {seconds:.1f} s")
