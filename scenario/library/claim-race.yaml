name: claim-race
description: Two Machines reach for one host, and a third points at a host that another consumer has.
steps:
  - host: {name: worker-0, labels: {rack: one, size: large}}
  - host: {name: taken, spec: {consumerRef: {apiVersion: example.test/v1, kind: Tenant, name: other}}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - wait: {host: taken, status: {provisioning: {state: available}}}
  - never: {host: taken, has: {spec: {consumerRef: {kind: Machine}}}}
  - never: {kind: BareMetalHost, has: {spec: {consumerRef: {name: left}}}, count: 2}
  - never: {kind: BareMetalHost, has: {spec: {consumerRef: {name: right}}}, count: 2}

  - apply: {kind: Machine, metadata: {name: left}, spec: {hostSelector: {matchLabels: {rack: one}}, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - apply: {kind: Machine, metadata: {name: right}, spec: {hostSelector: {matchLabels: {size: large}}, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: Machine, has: {status: {phase: Running, host: worker-0}}, count: 1, at_most: 1}
  - wait: {kind: Machine, has: {metadata: {annotations: {metal3.io/BareMetalHost: null}}, status: {phase: Pending}}}
  - host: {name: worker-1, labels: {rack: one, size: large}}
  - wait: {kind: Machine, name: left, has: {status: {phase: Running}}}
  - wait: {kind: Machine, name: right, has: {status: {phase: Running}}}

  - apply: {kind: Machine, metadata: {name: late, annotations: {metal3.io/BareMetalHost: default/taken}}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: Machine, name: late, has: {status: {phase: Pending, conditions: [{reason: NoFreeHost}]}}}
  - host: {name: worker-2}
  - wait: {kind: Machine, name: late, has: {status: {phase: Running, host: worker-2}}}
  - expect: {server: worker-0, counters: {deploys: 1}}
