name: bad-pool
description: A deployment whose spec cannot work says which field is wrong, and touches no Machine.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 1
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, conditions: [{type: Ready, status: "True"}]}}}
  - settle: {}
  - mark: {}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 150%}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, conditions: [{type: Progressing, reason: InvalidSpec, message: "spec.strategy.rollingUpdate.maxUnavailable *"}]}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {replicas: 0, strategy: null, template: {spec: {hostSelector: {matchExpressions: [{key: size, operator: Like}]}}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 3, conditions: [{type: Progressing, reason: InvalidSpec, message: "spec.template.spec.hostSelector.matchExpressions*"}]}}}
  - settle: {}
  - expect: {kind: Machine, name: workers-r1-1, unchanged: true}
  - expect: {kind: Machine, at_most: 1}
  - expect: {kind: MachineSet, at_most: 1}
