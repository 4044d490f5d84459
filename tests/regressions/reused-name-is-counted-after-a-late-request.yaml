name: reused-name-is-counted-after-a-late-request
description: A Machine made again under an early name counts, although the cache shows only a later one.
seed: 228949
ironic: {timing: instant}
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - apply: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 2, template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - rule: {when: {method: POST}, then: {status: 409}, times: 4}
  - trap: {request: write-pool, by: 15ms, skip: 6, then: delay}
  - settle: {until: {trapped: true}}
  - delete: {name: pool-r1-1, kind: Machine}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-3.sha256", url: "http://images.test/os-3.qcow2"}}}}}
  - settle: {}
  - expect: {kept: P9}
