name: operator-crash
description: The operator dies at the worst moments of a host's life, and nothing is done twice or left behind.
steps:
  # It never hears the ID of the node that it has created.
  - trap: {request: create-node, then: crash-after}
  - host: {name: worker-0, image: true}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {trapped: true}
  - trap: {request: active, then: crash-after}
  - wait: {trapped: true}
  - wait: {node: worker-0, state: wait call-back}
  - crash: operator
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, booted_from: disk, counters: {wipes: 1, deploys: 1}}

  - trap: {request: deleted, then: crash-in-flight}
  - delete: {host: worker-0}
  - wait: {trapped: true}
  - trap: {request: delete-node, then: crash-before}
  - wait: {trapped: true}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", image: false, counters: {wipes: 2, deploys: 1}}
