name: externally-provisioned
description: A server that something else installed is adopted and powered, but never inspected or erased.
steps:
  - host: {name: worker-0, spec: {externallyProvisioned: true}}
  - wait: {host: worker-0, status: {provisioning: {state: externally provisioned}, poweredOn: true}}
  - expect: {node: worker-0, state: active, verbs: [manage, adopt]}
  - expect: {server: worker-0, power: "on", booted_from: disk}

  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, adopt]}
  - expect: {server: worker-0, power: "off", counters: {wipes: 0, deploys: 0, power_ons: 1, power_offs: 1}}
