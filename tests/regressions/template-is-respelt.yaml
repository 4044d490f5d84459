name: template-is-respelt
description: Order, defaults and other spellings of a template start no rollout, and an undo finds its set in any of them.
steps:
  - host: {name: a, labels: {pool: w, size: big}}
  - host: {name: b, labels: {pool: w, size: huge}}
  - apply: {kind: Secret, metadata: {name: first-boot}, stringData: {userData: "#cloud-config"}}
  - apply:
      kind: MachineDeployment
      metadata: {name: p}
      spec:
        replicas: 1
        template:
          spec:
            hostSelector: {matchLabels: {pool: w}, matchExpressions: [{key: size, operator: In, values: [big, huge]}, {key: broken, operator: DoesNotExist}]}
            image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}
            userData: {name: first-boot}
  - settle: {}
  - mark: {}
  - patch:
      kind: MachineDeployment
      metadata: {name: p}
      spec:
        template:
          metadata: {annotations: {}, labels: {pyrite.dev/set: ignored}}
          spec:
            hostSelector: {matchLabels: null, matchExpressions: [{key: broken, operator: "!", values: []}, {key: size, operator: in, values: [huge, big]}, {key: pool, operator: In, values: [w]}]}
            image: {checksumType: auto, ociAuthSecretName: ""}
            userData: {namespace: default}
  - settle: {}
  - expect: {kind: MachineDeployment, name: p, has: {status: {observedGeneration: 2, updatedReplicas: 1, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: MachineSet, at_most: 1}
  - expect: {kind: MachineSet, name: p-r1, unchanged: true}
  - expect: {kind: Machine, name: p-r1-1, unchanged: true}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {template: {metadata: {labels: {tier: ""}}}}}
  - settle: {}
  - expect: {kind: Machine, name: p-r2-1, has: {status: {phase: Running}}}
  - patch: {kind: MachineDeployment, metadata: {name: p}, spec: {template: {metadata: {labels: {tier: null}}}}}
  - settle: {}
  - expect: {kind: Machine, name: p-r1-2, has: {status: {phase: Running}}}
  - expect: {kind: MachineSet, at_most: 2}
