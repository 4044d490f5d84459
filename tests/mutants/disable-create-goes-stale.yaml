steps:
  - host: {name: a}
  - host: {name: b}
  - apply: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 1, strategy: {type: OnDelete}, template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}}}
  - wait: {kind: MachineDeployment, name: pool, has: {status: {readyReplicas: 1}}}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: MachineSet, name: pool-r1, has: {metadata: {annotations: {cluster.x-k8s.io/disable-machine-create: "true"}}}}
  - patch: {kind: MachineDeployment, metadata: {name: pool}, spec: {replicas: 2, strategy: {type: RollingUpdate}, template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}}}
  - settle: {}
  - expect: {kept: P11}
