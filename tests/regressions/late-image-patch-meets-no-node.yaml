name: late-image-patch-meets-no-node
description: The patch of a deployment that was called off lands after the next one.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - trap: {request: patch-node, by: 10m, then: fail-in-flight}
  - wait: {trapped: true}
  - patch: {host: w, spec: {image: "http://images.test/os-2.qcow2"}}
  - settle: {}
  - crash: operator
  - settle: {}
  - expect: {host: w, state: provisioned, status: {operationalStatus: OK}}
