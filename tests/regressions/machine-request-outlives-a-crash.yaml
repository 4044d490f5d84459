name: machine-request-outlives-a-crash
description: A creation that lands after a crash does not bring back a Machine that was made and deleted meanwhile.
ironic: {timing: instant}
steps:
  - apply: {kind: MachineSet, metadata: {name: pool}, spec: {replicas: 1, template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - trap: {request: write-pool, by: 15ms, skip: 1, then: crash-in-flight}
  - settle: {until: {kind: Machine, has: {status: {phase: Pending}}}}
  - delete: {name: pool-1, kind: Machine}
  - expect: {kept: P9}
