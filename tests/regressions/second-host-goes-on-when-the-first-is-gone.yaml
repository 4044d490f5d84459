name: second-host-goes-on-when-the-first-is-gone
description: A host that was refused for its boot MAC is woken when the other host goes.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: "[1]"}}
  - restart: {database: lose, down_for: 1s}
  - host: {name: copy-of-worker-0, image: true, spec: {bootMACAddress: "02:00:00:00:00:00"}}
  - delete: {host: worker-0}
  - expect: {kept: P7}
