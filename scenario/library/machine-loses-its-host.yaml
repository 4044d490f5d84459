name: machine-loses-its-host
description: A Machine whose host is deleted fails and says why. Deleting it brings a new one.
steps:
  - host: {name: worker-0}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 1
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, conditions: [{type: Ready, status: "True"}]}}}
  - host: {name: spare}
  - delete: {host: worker-0}
  - wait: {kind: Machine, name: workers-r1-1, has: {status: {phase: Failed, conditions: [{reason: HostMissing, message: "The host worker-0 is gone*"}]}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, conditions: [{type: Progressing, reason: MachineFailed, message: "workers-r1-1: *"}]}}}
  - expect: {host: spare, has: {spec: {consumerRef: null}}}
  - delete: {kind: Machine, name: workers-r1-1}
  - wait: {kind: Machine, name: workers-r1-2, has: {status: {phase: Running, host: spare}}}
