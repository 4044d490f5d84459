name: detach-then-delete
description: A host that is deleted straight after it was detached leaves its server running, with its disk intact.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {server: worker-0, counters: {power_ons: 2, power_offs: 1}}
  - never: {host: worker-0, status: {provisioning: {state: deprovisioning}}}
  - never: {host: worker-0, status: {provisioning: {state: powering off before delete}}}
  - never: {path: /v1/nodes/*/states/power}
  - never: {server: worker-0, power: "off"}

  # There is no wait between these two, so the status still says nothing of a detach.
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}
