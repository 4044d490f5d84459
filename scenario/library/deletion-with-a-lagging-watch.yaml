name: deletion-with-a-lagging-watch
description: A deleted host lets go of its Secret, although neither a reply nor the watch has shown the finalizer on it.
steps:
  - trap: {request: write-secret, then: lose-reply}
  - host: {name: w}
  - patch: {kind: Secret, name: w-bmc, metadata: {labels: {environment.metal3.io: baremetal}}}
  - wait: {host: w, state: registering}
  - watch: stall
  - wait: {trapped: true}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {kind: Secret, has: {metadata: {finalizers: [baremetalhost.metal3.io/secret]}}, at_most: 0}
  - watch: resume
