name: late-deployment-is-undone
description: Requests of two crashed operators do not leave an image on a host that is available again.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: patch-node, by: 1ms, then: crash-in-flight}
  - trap: {request: active, by: 1ms, then: crash-in-flight}
  - settle: {until: {trapped: true}}
  - patch: {host: worker-0, spec: {image: null}}
  - expect: {kept: P7}
