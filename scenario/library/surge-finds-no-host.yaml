name: surge-finds-no-host
description: With no spare host a rollout stops, and names the setting that lets it go on.
steps:
  - host: {name: worker-0}
  - host: {name: worker-1}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 2
        revisionHistoryLimit: 0
        template: {spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, conditions: [{type: Ready, status: "True"}]}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, conditions: [{type: Progressing, reason: NoFreeHost, status: "False", message: "*maxUnavailable to 1*"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-1.qcow2"}}}}, count: 2, at_most: 2}

  - never: {kind: MachineDeployment, name: workers, has: {status: {readyReplicas: 0}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 3, replicas: 2, updatedReplicas: 2, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-2.qcow2"}}}}, count: 2, at_most: 2}
  - wait: {kind: MachineSet, name: workers-r1, gone: true}
