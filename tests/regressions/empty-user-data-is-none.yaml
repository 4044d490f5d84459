name: empty-user-data-is-none
description: Removing an empty `userData` starts no rollout, so a Machine must run with one as it does without.
steps:
  - host: {name: a}
  - apply: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 1, template: {spec: {userData: {}, image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}}}
  - wait: {kind: Machine, name: p-r1-1, has: {status: {phase: Running}}}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {template: {spec: {userData: null}}}}
  - settle: {}
  - expect: {kind: MachineSet, at_most: 1}
