name: ironic-loses-database
description: When Ironic forgets every node, a running server is adopted untouched and the other hosts carry on.
steps:
  - host: {name: idle}
  - host: {name: running, image: true}
  - host: {name: leaving, image: true}
  - wait: {host: idle, status: {provisioning: {state: available}}}
  - wait: {host: running, status: {provisioning: {state: provisioned}}}
  - wait: {host: leaving, status: {provisioning: {state: provisioned}}}
  - rule: {name: hold, when: {node: leaving, state: clean wait}, then: {pause: true}}
  - patch: {host: leaving, spec: {image: null}}
  - wait: {node: leaving, state: clean wait}
  - never: {server: running, power: "off"}
  - never: {host: running, status: {provisioning: {state: deprovisioning}}}

  - restart: {database: lose, down_for: 30s}
  - unrule: hold
  - patch: {host: idle, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}

  - wait: {node: running, state: active}
  - wait: {host: idle, status: {provisioning: {state: provisioned}}}
  - wait: {host: leaving, status: {provisioning: {state: available}}}
  - settle: {}
  - expect: {kind: BareMetalHost, has: {status: {operationalStatus: OK, errorCount: 0}}, count: 3}
  - expect: {host: running, status: {provisioning: {state: provisioned}, operationalStatus: OK}}
  - expect: {node: running, verbs: [manage, inspect, provide, active, manage, adopt]}
  - expect: {server: running, image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}
  - expect: {node: idle, verbs: [manage, inspect, manage, provide, active]}
  - expect: {server: idle, image: true, counters: {wipes: 1, deploys: 1}}
  - expect: {node: leaving, state: available, verbs: [manage, inspect, provide, active, deleted, manage, provide]}
  - expect: {server: leaving, image: false, counters: {wipes: 2}}
