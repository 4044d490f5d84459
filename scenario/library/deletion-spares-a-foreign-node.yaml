name: deletion-spares-a-foreign-node
description: A host that was never registered goes at once when it is deleted, and leaves somebody else's running node of its name alone.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - never: {node: w, gone: true}
  - never: {node: w, has: {maintenance: true}}

  - host: {name: w, spec: {bmc: null}}
  - wait: {host: w, state: unmanaged}
  - delete: {host: w}
  - wait: {host: w, gone: true}

  - host: {name: w}
  - wait: {host: w, state: registering, status: {conditions: [{type: InDoubt, status: "True"}]}, pyrite_only: true}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {node: w, state: active, power: "on"}
