name: two-sets-have-one-template
description: >-
  Machines that are spread over two spellings of one template, as the first release could leave them, are not
  replaced. The pool still scales, heals and rolls.
steps:
  - host: {name: a}
  - host: {name: b}
  - host: {name: c}
  - host: {name: d}
  - apply: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 2, strategy: {type: OnDelete}, template: {metadata: {labels: {draft: "1"}}, spec: {image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}}}
  - settle: {}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 3, template: {metadata: null}}}
  - settle: {}
  - patch: {kind: MachineSet, metadata: {name: p-r1}, spec: {template: {metadata: {labels: {draft: null}}}}}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {strategy: null}}
  - mark: {}
  - crash: operator
  - settle: {}
  - expect: {kind: MachineDeployment, name: p, has: {status: {replicas: 3, updatedReplicas: 3, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {target: deleted, at_most: 0}
  - expect: {target: active, at_most: 0}
  - delete: {kind: Machine, name: p-r1-1}
  - settle: {}
  - expect: {kind: MachineDeployment, name: p, has: {status: {replicas: 3, readyReplicas: 3}}}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 4}}
  - settle: {}
  - expect: {kind: MachineDeployment, name: p, has: {status: {replicas: 4, readyReplicas: 4}}}
  - expect: {kind: Machine, name: p-r1-2, unchanged: true}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {replicas: 3, template: {spec: {image: {url: "http://images.test/os-2.qcow2"}}}}}
  - settle: {}
  - expect: {kind: MachineSet, name: p-r3, has: {status: {readyReplicas: 3}}}
