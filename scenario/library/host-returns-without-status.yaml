name: host-returns-without-status
description: A host that comes back without its status takes over its server's node when kept, and is inspected when erased.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - put_back: {host: w}
  - wait: &held {host: w, status: {conditions: [{type: InDoubt, reason: ForeignNode}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - settle: {}
  - expect: {host: w, state: provisioned, status: {operationalStatus: OK}}
  - expect: {node: w, verbs: [manage, inspect, provide, active]}

  # This time its hardware details are lost too.
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - delete: {kind: HardwareData, name: w}
  - settle: {}
  - host: {name: w}
  - wait: *held
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - wait: {host: w, state: available, status: {hardware: {hostname: "?*"}}}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, manage, inspect]}
  - expect: {server: w, image: false}
