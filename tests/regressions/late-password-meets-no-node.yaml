name: late-password-meets-no-node
description: The patch with the last password but one lands on the node of a server that is wanted off.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - settle: {}
  - trap: {request: patch-node, by: 10m, then: crash-in-flight}
  - patch: {kind: Secret, name: w-bmc, stringData: {password: second}}
  - wait: {trapped: true}
  - patch: {kind: Secret, name: w-bmc, stringData: {password: third}}
  - patch: {host: w, spec: {online: false}}
  - expect: {kept: P14}
