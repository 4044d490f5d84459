name: forced-detach
description: A forced detach aborts a stuck deployment, and deleting the host then erases nothing.
ironic: {max_version: "1.110"}
steps:
  - rule: {name: hold, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {host: worker-0, status: {provisioning: {state: provisioning}}}
  - expect: {node: worker-0, gone: true}
  - wait: {host: worker-0, event: Detached, pyrite_only: true}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, abort]}
  - expect: {server: worker-0, power: "on", counters: {wipes: 1}}
