name: replacement-survives-crashes
description: The operator dies at each step of replacing a node, and the server is erased once.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - trap: {request: deleted, then: unavailable}
  - trap: {request: delete-node, then: crash-after}
  - trap: {request: create-node, then: crash-after}
  - trap: {request: manage, then: crash-after}
  - trap: {request: provide, then: crash-after}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  - settle: {}
  - expect: {trapped: true}
  - expect: {server: w, image: "http://images.test/os-2.qcow2", counters: {wipes: 2, deploys: 2}}
  - expect: {node: w, has: {automated_clean: true}}
  - expect: {node: w, target: inspect, at_most: 1}
