name: reused-name-is-counted-after-a-lost-reply
description: A set that tries again does not overshoot when its first Machine has come and gone.
seed: 71379
ironic: {timing: instant}
steps:
  - host: {name: worker-0, spec: {automatedCleaningMode: disabled, inspectionMode: disabled}}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - apply: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 3, revisionHistoryLimit: 1, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}, type: RollingUpdate}, template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - trap: {request: write-pool, skip: 6, then: lose-reply}
  - settle: {until: {trapped: true}}
  - delete: {name: pool-r1-1, kind: Machine}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-3.sha256", url: "http://images.test/os-3.qcow2"}}}}}
  - expect: {kept: P9}
