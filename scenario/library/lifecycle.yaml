name: lifecycle
description: A host is inspected, provisioned, powered off and on, deprovisioned and deleted.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK, poweredOn: true}}
  - expect: {node: worker-0, state: manageable, verbs: [manage, inspect]}
  - expect: {server: worker-0, image: false, counters: {wipes: 0, deploys: 0}}
  - never: {host: worker-0, status: {operationalStatus: error}}

  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned, image: {url: http://images.test/os-1.qcow2}}}}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", booted_from: disk, image: http://images.test/os-1.qcow2, counters: {wipes: 1, deploys: 1}}

  - patch: {host: worker-0, spec: {online: false}}
  - wait: {host: worker-0, status: {poweredOn: false}}
  - expect: {server: worker-0, power: "off"}
  - patch: {host: worker-0, spec: {online: true}}
  - wait: {host: worker-0, status: {poweredOn: true}}
  - expect: {server: worker-0, power: "on", booted_from: disk}

  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {node: worker-0, state: available}
  - expect: {server: worker-0, image: false, counters: {wipes: 2}}

  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", counters: {wipes: 2, deploys: 1}}
