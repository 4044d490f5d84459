name: scale-down
description: A set gives up marked Machines first, then those that do not run. Barred from creating, it still shrinks.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - apply:
      kind: MachineSet
      metadata: {name: workers}
      spec:
        replicas: 3
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineSet, name: workers, has: {status: {readyReplicas: 3}}}
  - patch: {kind: MachineSet, metadata: {name: workers}, spec: {replicas: 4}}
  - wait: {kind: Machine, name: workers-4, has: {status: {phase: Pending, conditions: [{reason: NoFreeHost}]}}}
  - wait: {kind: MachineSet, name: workers, has: {status: {replicas: 4}}}
  - patch: {kind: MachineSet, metadata: {name: workers}, spec: {replicas: 3}}
  - wait: {kind: Machine, name: workers-4, gone: true}
  - wait: {kind: MachineSet, name: workers, has: {status: {replicas: 3, readyReplicas: 3}}}

  - patch: {kind: MachineSet, metadata: {name: workers, annotations: {cluster.x-k8s.io/disable-machine-create: "true"}}}
  - patch: {kind: Machine, metadata: {name: workers-1, annotations: {cluster.x-k8s.io/delete-machine: "yes"}}}
  - patch: {kind: MachineSet, metadata: {name: workers}, spec: {replicas: 2}}
  - wait: {kind: Machine, name: workers-1, gone: true}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-1.qcow2"}}}}, count: 2, at_most: 2}
  - patch: {kind: MachineSet, metadata: {name: workers}, spec: {replicas: 3}}
  - wait: {kind: MachineSet, name: workers, has: {status: {replicas: 2, conditions: [{reason: CreationDisabled}]}}}
  - patch: {kind: MachineSet, metadata: {name: workers, annotations: {cluster.x-k8s.io/disable-machine-create: null}}}
  - wait: {kind: Machine, name: workers-5, has: {status: {phase: Running}}}

  - delete: {kind: MachineSet, name: workers}
  - wait: {kind: Machine, at_most: 0}
  - expect: {kind: BareMetalHost, has: {spec: {consumerRef: null, image: null}, status: {provisioning: {state: available}}}, count: 3}
