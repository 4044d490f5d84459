name: delete-unregistered-host
description: Hosts whose registration failed, hangs or has barely begun are deleted with no power-off and no node left.
steps:
  - never: {path: /v1/nodes/*/states/power}
  - never: {path: /v1/nodes/*/maintenance}

  - host: {name: refused, server: {bmc: {password: another}}}
  - wait: {host: refused, status: {errorType: registration error}}
  - expect: {node: refused, state: enroll}
  - delete: {host: refused}
  - wait: {host: refused, gone: true}
  - expect: {node: refused, gone: true, verbs: [manage]}

  - rule: {name: hold, when: {node: locked, state: verifying}, then: {pause: true}}
  - host: {name: locked}
  - wait: {node: locked, state: verifying}
  - delete: {host: locked}
  - advance: 10m
  - expect: {host: locked, gone: false}
  - expect: {node: locked, method: DELETE, at_most: 0}
  - unrule: hold
  - wait: {host: locked, gone: true}
  - expect: {node: locked, gone: true, verbs: [manage]}

  - host: {name: newborn}
  - wait: {node: newborn, state: enroll}
  - expect: {host: newborn, status: {provisioning: {ID: ""}}}
  - delete: {host: newborn}
  - wait: {host: newborn, gone: true}
  - expect: {node: newborn, gone: true, verbs: []}
