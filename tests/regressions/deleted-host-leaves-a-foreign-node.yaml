name: deleted-host-leaves-a-foreign-node
description: A host that never got past its doubt is deleted, and the node in use stays.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: w}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ForeignNode}, {type: Ready, status: "False"}]}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {node: w, state: active, has: {maintenance: false}}
