steps:
  - host: {name: a}
  - host: {name: b}
  - apply:
      kind: MachineDeployment
      metadata: {name: pool}
      spec:
        replicas: 1
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: pool, has: {status: {readyReplicas: 1}}}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: Machine, name: pool-r2-1, has: {status: {phase: Running}}}
  - expect: {kept: P9}
