name: doubtful-node-cannot-be-removed
description: If Ironic will not remove a node that a late undeploy could reach, the host stays in doubt and asks again at a slow pace.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - never: {server: w, image: false}
  - rule: {name: refuse, when: {method: PUT, path: "*/maintenance"}, then: {status: 403}}
  - trap: {request: deleted, then: crash-in-flight, by: 1h}
  - patch: {host: w, spec: {image: null}}
  - wait: {trapped: true}
  - patch: {host: w, spec: {externallyProvisioned: true}}
  - advance: 2m
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ExternallyProvisioned}]}}
  - expect: {method: PUT, path: "*/maintenance", count: 2, at_most: 20}

  - unrule: refuse
  - wait: {node: w, gone: true}
  - advance: 2h
