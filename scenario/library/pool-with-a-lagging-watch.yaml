name: pool-with-a-lagging-watch
description: However long the watch lags, a set makes no Machine too many, and a Machine takes no second host.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - host: {name: worker-3}
  - apply:
      kind: MachineSet
      metadata: {name: workers}
      spec:
        replicas: 0
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - settle: {}
  - never: {kind: Machine, count: 3}
  - never: {kind: BareMetalHost, has: {spec: {consumerRef: {kind: Machine}}}, count: 3}
  - trap: {request: write-pool, skip: 1, then: lose-reply}
  - patch: {kind: MachineSet, metadata: {name: workers}, spec: {replicas: 2}}
  - wait: {trapped: true}
  - watch: stall
  - advance: 10m
  - expect: {kind: Machine, count: 2}

  - watch: resume
  - trap: {request: edit-host, then: lose-reply}
  - wait: {trapped: true}
  - watch: stall
  - advance: 10m
  - watch: expire
  - watch: resume
  - wait: {kind: MachineSet, name: workers, has: {status: {replicas: 2, readyReplicas: 2}}}
