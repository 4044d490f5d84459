name: returning-host-is-erased
description: Told to erase, a new host also gets the inspection that it was bound for.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: w, annotations: {pyrite.dev/resolve: erase}}
  - settle: {}
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, manage, inspect]}
  - expect: {server: w, image: false}
