name: delete-namespace
description: Deleting a namespace still cleans the servers of its hosts, and then the namespace goes.
steps:
  - apply: {kind: Namespace, metadata: {name: lab}}
  - host: {name: lab/worker-0, image: true}
  - wait: {host: lab/worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: lab/worker-0, status: {operationalStatus: error}}
  - delete: {kind: Namespace, name: lab}
  - wait: {host: lab/worker-0, gone: true}
  - expect: {node: lab/worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: lab/worker-0, power: "off", image: false, counters: {wipes: 2}}
  - wait: {kind: Namespace, name: lab, gone: true}
