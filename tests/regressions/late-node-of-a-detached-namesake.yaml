name: late-node-of-a-detached-namesake
description: "No breach: a late request makes a node with the name of a host that is detached by then."
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: create-node, by: 45s, then: crash-in-flight}
  - settle: {until: {trapped: true}}
  - host: {name: twin-of-worker-0, image: true}
  - delete: {host: worker-0}
  - trap: {request: read-host, skip: 3, then: unavailable}
  - settle: {until: {trapped: true}}
  - host: {name: worker-0, image: true}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - expect: {kept: P2}
