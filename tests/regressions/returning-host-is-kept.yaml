name: returning-host-is-kept
description: A manifest comes back without its status, and its running server is taken as it is, across a crash.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: w, image: true}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ForeignNode}, {type: Ready, status: "False"}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: kep}}
  - wait: {host: w, event: InvalidAnnotationValue}
  - trap: {request: store-status, then: crash-after}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - settle: {}
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: w, verbs: [manage, inspect, provide, active]}
