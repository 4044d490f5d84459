name: external-flag-stops-an-erase
description: Setting `externallyProvisioned` in mid-work puts the host in doubt, and not even a request that is on its way erases its server.
ironic: {max_version: "1.109"}
steps:
  - host: {name: w, image: true}
  - settle: {}
  - never: {server: w, image: false}
  - trap: {request: deleted, then: crash-in-flight, by: 1h}
  - patch: {host: w, spec: {image: null}}
  - wait: {trapped: true}
  - patch: {host: w, spec: {externallyProvisioned: true}}
  - advance: 2h
  - expect:
      host: w
      status:
        errorMessage: "*resolve=keep*or clear spec.externallyProvisioned."
        conditions: [{type: InDoubt, reason: ExternallyProvisioned}]
  - delete: {host: w}
  - wait: {host: w, gone: true}

  # A deployment that Ironic has begun runs to its end, and that ends the doubt.
  - rule: {name: slow, when: {node: v, state: wait call-back}, then: {pause: true}}
  - host: {name: v, image: true}
  - wait: {node: v, state: wait call-back}
  - patch: {host: v, spec: {externallyProvisioned: true}}
  - wait: {host: v, state: provisioning, status: {conditions: [{type: InDoubt, reason: ExternallyProvisioned}]}}
  - unrule: slow
  - wait: {host: v, state: externally provisioned, status: {operationalStatus: OK}}
  - expect: {node: v, verbs: [manage, inspect, provide, active]}

  # This Ironic could end a deployment only by erasing, so a forced detach waits for it, even in a deletion.
  - rule: {name: slower, when: {node: u, state: wait call-back}, then: {pause: true}}
  - host: {name: u, image: true}
  - wait: {node: u, state: wait call-back}
  - patch: {host: u, spec: {externallyProvisioned: true}}
  - annotate: {host: u, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - delete: {host: u}
  - advance: 2m
  - expect: {node: u, verbs: [manage, inspect, provide, active]}
  - unrule: slower
  - wait: {host: u, gone: true}
