name: resolving-spares-the-server
description: Keeping a server leaves its power as it is, and no answer to a doubt gives a host the server of another.
steps:
  - host: {name: running, image: true}
  - host: {name: stopped, image: true}
  - host: {name: first, image: true, spec: {bmc: {address: "ipmi://192.0.2.9"}}}
  - settle: {}
  - patch: {host: stopped, spec: {online: false}}
  - settle: {}
  - never: {server: running, power: "off"}
  - never: {server: stopped, power: "on"}
  - never: {server: first, image: false}

  # A backup from before the deployments.
  - patch: {host: running, spec: &spec {image: null, online: false}, status: &status {provisioning: {state: available, image: null}, lastAttemptedImage: null}}
  - patch: {host: stopped, spec: *spec, status: *status}
  - wait: {kind: BareMetalHost, has: {status: {conditions: [{type: InDoubt, reason: UnexpectedImage}]}}, count: 2}
  - annotate: {host: running, with: {pyrite.dev/resolve: keep}}
  - annotate: {host: stopped, with: {pyrite.dev/resolve: keep}}
  - wait: {host: running, state: externally provisioned, has: {spec: {online: true}}}
  - wait: {host: stopped, state: externally provisioned, has: {spec: {online: false}}}

  - host: {name: second, spec: {bmc: {address: "ipmi://192.0.2.9"}}}
  - wait: &held {host: second, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - annotate: {host: second, with: {pyrite.dev/resolve: erase}}
  - wait: {kind: Event, has: {reason: InvalidAnnotationValue, involvedObject: {name: second}, message: "*two hosts*"}}
  - settle: {}
  - expect: *held
  - expect: {host: second, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}}

  # With no node to ask, the last reading counts, and a server that was never read is taken to be on.
  - host: {name: unread, spec: {online: false}, annotations: {pyrite.dev/resolve: keep}, server: {power: "on", image: http://images.test/by-hand.raw}}
  - never: {server: unread, power: "off"}
  - wait: {host: unread, state: externally provisioned, has: {spec: {online: true}}}
  - never: {server: first, power: "off"}
  - patch: {host: first, spec: *spec, status: *status}
  - annotate: {host: first, with: {baremetalhost.metal3.io/detached: ""}}
  - delete: {host: second}
  - wait: {host: first, status: {operationalStatus: detached}}
  - annotate: {host: first, with: {baremetalhost.metal3.io/detached: null, pyrite.dev/resolve: keep}}
  - wait: {host: first, state: externally provisioned, has: {spec: {online: true}}}
