name: reattach
description: A detached host ignores its spec. Attached again, it is adopted, and not deployed a second time.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - patch: {host: worker-0, spec: {online: false}}
  - settle: {}
  - expect: {node: worker-0, gone: true}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}

  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: null}}
  # No node is made while the status still says that there is none.
  - wait: {node: worker-0, gone: false}
  - expect: {host: worker-0, status: {operationalStatus: OK}, pyrite_only: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: OK, poweredOn: false}}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, manage, adopt]}
  - expect: {server: worker-0, power: "off", image: true, counters: {wipes: 1, deploys: 1}}
