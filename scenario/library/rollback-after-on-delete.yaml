name: rollback-after-on-delete
description: A set that was barred from creating under OnDelete creates Machines again once it is the current one.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 1
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, conditions: [{type: Ready, status: "True"}]}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, conditions: [{type: Ready, status: "True"}]}}}

  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {strategy: {type: OnDelete}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-3.qcow2, checksum: http://images.test/os-3.sha256}}}}}
  - wait: {kind: MachineSet, name: workers-r2, has: {metadata: {annotations: {cluster.x-k8s.io/disable-machine-create: "true"}}}}
  # So that the rollout which now begins cannot finish before it is undone.
  - rule: {name: hold, when: {state: wait call-back}, then: {pause: true}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {strategy: {type: RollingUpdate}}}
  - wait: {kind: Machine, name: workers-r3-1, has: {status: {phase: Provisioning}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: Machine, name: workers-r3-1, has: {status: {phase: Deleting}}}
  - unrule: hold
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {replicas: 2}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 7, replicas: 2, updatedReplicas: 2, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: Machine, name: workers-r2-2, has: {status: {phase: Running}}}
  - expect: {kind: MachineSet, name: workers-r2, has: {metadata: {annotations: {cluster.x-k8s.io/disable-machine-create: null}}}}

  # The same, without leaving OnDelete.
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {strategy: {type: OnDelete}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-3.qcow2, checksum: http://images.test/os-3.sha256}}}}}
  - wait: {kind: MachineSet, name: workers-r2, has: {metadata: {annotations: {cluster.x-k8s.io/disable-machine-create: "true"}}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {replicas: 3}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 11, replicas: 3, updatedReplicas: 3, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: Machine, name: workers-r2-3, has: {status: {phase: Running}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-2.qcow2"}}}}, count: 3, at_most: 3}
  - expect: {kind: MachineSet, count: 3, at_most: 3}
