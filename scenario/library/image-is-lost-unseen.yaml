name: image-is-lost-unseen
description: A node that has lost its host's image puts the host in doubt, even if it then looks new or active again.
steps:
  - host: {name: managed, image: true}
  - host: {name: redeployed, image: true}
  - host: {name: rebuilt, image: true}
  - host: {name: external, spec: {externallyProvisioned: true}, server: {power: "on", image: http://images.test/by-hand.raw}}
  - settle: {}

  - annotate: {host: managed, with: &pause {baremetalhost.metal3.io/paused: ""}}
  - annotate: {host: redeployed, with: *pause}
  - annotate: {host: external, with: *pause}
  # The other Metal3 operators keep no record in the conditions.
  - patch: {host: managed, status: {conditions: null}}
  - request: {method: PUT, path: /v1/nodes/default~managed/states/provision, body: {target: deleted}}
  - request: {method: PUT, path: /v1/nodes/default~redeployed/states/provision, body: {target: deleted}}
  - request: {method: PUT, path: /v1/nodes/default~external/states/provision, body: {target: deleted}}
  - rule: {name: slow, when: {node: rebuilt, state: wait call-back}, then: {pause: true}}
  - request: {method: PUT, path: /v1/nodes/default~rebuilt/states/provision, body: {target: rebuild}}
  - wait: {host: rebuilt, event: HostInDoubt}
  - unrule: slow
  - settle: {}
  - expect: {host: rebuilt, status: &gone {operationalStatus: error, conditions: [{type: InDoubt, reason: ImageGone}]}}

  - request: {method: PUT, path: /v1/nodes/default~managed/states/provision, body: {target: manage}}
  - request:
      method: PATCH
      path: /v1/nodes/default~redeployed
      body: [{op: add, path: /instance_info, value: {image_source: http://images.test/other.qcow2, image_checksum: http://images.test/other.sha256}}]
  - request: {method: PUT, path: /v1/nodes/default~redeployed/states/provision, body: {target: active}}
  - settle: {}
  - annotate: {host: managed, with: &resume {baremetalhost.metal3.io/paused: null}}
  - annotate: {host: redeployed, with: *resume}
  - annotate: {host: external, with: *resume}
  - settle: {}
  - expect: {host: managed, status: *gone}
  - expect: {host: redeployed, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
  - expect: {host: external, status: *gone}

  - request: {method: PUT, path: /v1/nodes/default~external/states/provision, body: {target: manage}}
  - settle: {}
  - expect: {host: external, status: *gone}
  - expect: {target: adopt, count: 1, at_most: 1}

  # A kept host is ready only once a new node has adopted its server.
  - request: {method: PUT, path: /v1/nodes/default~managed/states/provision, body: {target: provide}}
  - settle: {}
  - rule: {name: busy, when: {node: managed, method: DELETE}, then: {status: 409}}
  - annotate: {host: managed, with: {pyrite.dev/resolve: keep}}
  - wait: {host: managed, event: DoubtResolved}
  - expect: {host: managed, status: {conditions: [{type: Ready, status: "False", reason: NotProvisioned}]}, pyrite_only: true}
  - unrule: busy
  - wait: {node: managed, state: active}
