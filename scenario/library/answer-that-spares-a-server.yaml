name: answer-that-spares-a-server
description: "`resolve=keep` has a new host adopt a server that Ironic never knew, and `erase` does not count against `externallyProvisioned`."
steps:
  - host:
      name: w
      image: true
      annotations: {pyrite.dev/resolve: keep}
      server: {power: "on", image: http://images.test/os-1.qcow2}
  - never: {server: w, image: false}
  - never: {server: w, power: "off"}
  - wait: {host: w, state: provisioned, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}}
  - wait: {node: w, state: active, verbs: [manage, adopt]}

  - rule: {name: busy, when: {method: PUT, target: deleted}, then: {status: 409}}
  - patch: {host: w, spec: {image: null}}
  - wait: {rule: busy}
  - patch: {host: w, spec: {externallyProvisioned: true}}
  - wait: &held {host: w, status: {conditions: [{type: InDoubt, reason: ExternallyProvisioned}]}}
  - unrule: busy
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - wait: {kind: Event, has: {reason: InvalidAnnotationValue, message: "*externallyProvisioned*never erased*"}}
  - settle: {}
  - expect: *held
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}}

  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {host: w, state: externally provisioned, status: {operationalStatus: OK}}
