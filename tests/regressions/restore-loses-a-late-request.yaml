name: restore-loses-a-late-request
description: A restored status lacks the request that is still out, and the operator remembers it.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - backup: cluster
  - patch: {host: worker-0, spec: {image: null}}
  - trap: {request: deleted, by: 10m, then: fail-in-flight}
  - settle: {until: {trapped: true}}
  - restore: cluster
  - advance: 3h
  - expect: {host: worker-0, event: NodeReplaced}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1}}
