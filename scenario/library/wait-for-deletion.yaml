name: wait-for-deletion
description: A deleted host stays until its server is clean and off, and only then can it be made again.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - rule: {name: hold, when: {node: worker-0, state: clean wait}, then: {pause: true}}
  - delete: {host: worker-0}
  - wait: {node: worker-0, state: clean wait}
  - expect: {host: worker-0, gone: false, status: {provisioning: {state: deprovisioning}}}
  # What is made for the next host of this name does not go with this one.
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: http://images.test/data.iso}}
  - settle: {}
  - expect: {kind: DataImage, name: worker-0, has: {metadata: {ownerReferences: null}}, pyrite_only: true}

  - unrule: hold
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", image: false, counters: {wipes: 2, deploys: 1}}

  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, deleted, manage, inspect]}
