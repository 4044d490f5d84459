name: rolling-update
description: Three Machines roll to the next image over one spare host. Three always run, and there are never five.
steps:
  - host: {name: worker-0, labels: {pool: workers}}
  - host: {name: worker-1, labels: {pool: workers}}
  - host: {name: worker-2, labels: {pool: workers}}
  - host: {name: worker-3, labels: {pool: workers}}
  - host: {name: outsider}
  - apply:
      kind: MachineDeployment
      metadata: {name: workers}
      spec:
        replicas: 3
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
        template:
          spec:
            hostSelector: {matchLabels: {pool: workers}}
            image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-1.qcow2"}}}}, count: 3, at_most: 3}

  - never: {kind: Machine, count: 5}
  - never: {kind: MachineDeployment, name: workers, has: {status: {readyReplicas: 2}}}
  - patch: {kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}}}}
  - wait: {kind: MachineDeployment, name: workers, has: {status: {observedGeneration: 2, replicas: 3, updatedReplicas: 3, conditions: [{type: Ready, status: "True"}]}}}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned, image: {url: "*os-2.qcow2"}}}}, count: 3, at_most: 3}
  - expect: {kind: MachineSet, name: workers-r1, has: {spec: {replicas: 0}}}
  - expect: {kind: BareMetalHost, has: {spec: {consumerRef: null, image: null}}, count: 2}
  - expect: {server: outsider, counters: {deploys: 0}}
