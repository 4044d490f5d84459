name: detach-is-refused
description: A detach that Ironic refuses is retried, and never shows as an error type that the CRD does not have.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - rule: {name: refuse, when: {node: worker-0, method: DELETE}, then: {status: 400}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - advance: 10m
  - expect: {rule: refuse, hits: 2}
  - expect: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: error, errorMessage: "?*"}, pyrite_only: true}
  - expect: {host: worker-0, status: {errorType: provisioned registration error, errorCount: 1}, pyrite_only: true}
  - expect: {kind: Event, has: {reason: DetachError}, count: 1, at_most: 1, pyrite_only: true}
  # It asks once a minute.
  - expect: {node: worker-0, method: DELETE, count: 9, at_most: 13, pyrite_only: true}
  - unrule: refuse
  - wait: {host: worker-0, status: {operationalStatus: detached, errorType: null}}
  - expect: {server: worker-0, power: "on", image: true}
