name: undo-meets-a-drain-under-way
description: A set that becomes current again while it drains still gives up its running Machine last.
ironic: {timing: instant}
steps:
  - host: {name: worker-0}
  - apply: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 1, revisionHistoryLimit: 0, strategy: {type: OnDelete}, template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 2}}
  - delete: {name: pool-r1-1, kind: Machine}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {strategy: {rollingUpdate: {maxSurge: "50%", maxUnavailable: 1}, type: RollingUpdate}}}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-2.sha256", url: "http://images.test/os-2.qcow2"}}}}}
  - trap: {request: write-pool, by: 1ms, skip: 4, then: delay-reply}
  - settle: {until: {trapped: true}}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {checksum: "http://images.test/os-1.sha256", url: "http://images.test/os-1.qcow2"}}}}}
  - patch: {kind: Machine, metadata: {name: pool-r1-2, annotations: {cluster.x-k8s.io/delete-machine: "true"}}}
  - trap: {request: read-object, then: lose-reply}
  - settle: {}
  - expect: {kept: P9}
