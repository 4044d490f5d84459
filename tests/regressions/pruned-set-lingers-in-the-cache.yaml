name: pruned-set-lingers-in-the-cache
description: A deployment's status rests although the watch has not shown that an old set is gone.
ironic: {timing: fast}
steps:
  - apply: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 1, revisionHistoryLimit: 1, strategy: {type: OnDelete}, template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-2.sha256", url: "http://images.test/os-2.qcow2"}}}}}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-3.sha256", url: "http://images.test/os-3.qcow2"}}}}}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - trap: {request: write-pool, then: lose-reply}
  - settle: {until: {trapped: true}}
  - watch: stall
  - settle: {}
  - expect: {kept: P11}
