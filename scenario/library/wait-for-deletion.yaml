name: wait-for-deletion
description: A deleted host stays until its server is clean and off, and only then can it be made again.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - rule: {name: hold, when: {node: worker-0, state: clean wait}, then: {pause: true}}
  - delete: {host: worker-0}
  - wait: {node: worker-0, state: clean wait}
  - expect: {host: worker-0, gone: false, status: {provisioning: {state: deprovisioning}}}

  - unrule: hold
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", image: false, counters: {wipes: 2, deploys: 1}}

  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, deleted, manage, inspect]}
