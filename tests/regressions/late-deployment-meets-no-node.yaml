name: late-deployment-meets-no-node
description: Late requests of two crashed operators find their node replaced, so a host that is available again stays empty.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: patch-node, by: 1ms, then: crash-in-flight}
  - trap: {request: active, by: 5s, then: crash-in-flight}
  - settle: {until: {trapped: true}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - advance: 1m
  - expect: {host: worker-0, event: NodeReplaced}
  - expect: {server: worker-0, image: false, counters: {deploys: 0, wipes: 1}}
