name: external-host-is-handed-over
description: An externally provisioned host outlasts a lost database, and clearing the flag takes its image as deployed.
steps:
  - host: {name: worker-0, spec: {externallyProvisioned: true}, server: {power: "on", image: http://images.test/os-1.qcow2}}
  - never: {server: worker-0, power: "off"}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {node: worker-0, state: active}
  - restart: {database: lose}
  - wait: {node: worker-0, state: active, verbs: [manage, adopt, manage, adopt]}
  - patch: {host: worker-0, spec: {externallyProvisioned: false, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {server: worker-0, image: true, counters: {wipes: 0, deploys: 0}}

  # The same goes for a server that was inspected and deployed here.
  - host: {name: worker-1, image: true}
  - wait: {host: worker-1, state: provisioned}
  - patch: {host: worker-1, spec: {externallyProvisioned: true}}
  - wait: {host: worker-1, state: externally provisioned, pyrite_only: true}
  - patch: {host: worker-1, spec: {externallyProvisioned: false}}
  - wait: {host: worker-1, state: provisioned}
  - expect: {server: worker-1, image: true, counters: {wipes: 1, deploys: 1}}
