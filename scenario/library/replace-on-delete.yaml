name: replace-on-delete
description: Under OnDelete a Machine is replaced only when the user deletes it, and with no surge.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 2
        strategy: {type: OnDelete}
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, conditions: [{type: Ready, status: "True"}]}}}
  - never: {kind: Machine, count: 3}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, conditions: [{type: Progressing, reason: WaitingForDeletion}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-1.qcow2"}}}}, count: 2, at_most: 2}

  - delete: {kind: Machine, name: workers-r1-1}
  - wait: {kind: Machine, name: workers-r2-1, has: {status: {phase: Running}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, conditions: [{type: Progressing, reason: WaitingForDeletion, message: "Delete 1 Machine *"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-1.qcow2"}}}}, count: 1, at_most: 1}
  - delete: {kind: Machine, name: workers-r1-2}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-2.qcow2"}}}}, count: 2, at_most: 2}
