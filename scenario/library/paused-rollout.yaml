name: paused-rollout
description: A paused deployment starts no rollout and stops one that is under way, but still scales.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - host: {name: worker-2}
  - host: {name: worker-3}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 1
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, conditions: [{type: Ready, status: "True"}]}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {paused: true}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {replicas: 2}}
  - settle: {}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-1.qcow2"}}}}, count: 2, at_most: 2}
  - expect: {kind: MachineSet, at_most: 1}

  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {paused: false}}
  - wait: {kind: Machine, name: workers-r2-1, has: {status: {phase: Provisioning}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {paused: true}}
  - settle: {}
  - expect: {kind: MachineDeployment, name: workers, has: {status: {replicas: 3, readyReplicas: 3, updatedReplicas: 1, conditions: [{type: Progressing, reason: Paused}]}}}

  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {paused: false}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 7, replicas: 2, updatedReplicas: 2, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-2.qcow2"}}}}, count: 2, at_most: 2}
