name: takeover-at-rest
description: A host for which no verb is due keeps its node at a takeover, and follows one that the other operator has made.
steps:
  - host: {name: running, image: true}
  - host: {name: idle}
  - host: {name: bad-raid, spec: {raid: {softwareRAIDVolumes: [{level: "0"}]}}}
  - settle: {}
  - expect: {host: bad-raid, state: preparing}
  - never: {kind: Event, has: {reason: NodeReplaced}}
  - never: {host: running, event: HostInDoubt}

  # Its node is known by the ID alone.
  - request: {method: PATCH, path: /v1/nodes/default~running, body: [{op: add, path: /extra, value: {}}]}
  - patch: &forget {host: running, status: {conditions: null}}
  - crash: operator
  - settle: {}
  - patch: {host: bad-raid, spec: {raid: null}}
  - patch: {host: idle, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - settle: {}

  # Nor is a verb due that the node has already taken.
  - patch: {host: running, spec: {image: {url: http://images.test/os-2.qcow2}}}
  - wait: {node: running, state: clean wait}
  - patch: *forget
  - crash: operator
  - wait: {host: running, state: provisioned}
  - settle: {}

  # The other operator has made a new node, and has left our conditions as they were for the old one.
  - annotate: {host: running, with: {baremetalhost.metal3.io/paused: ""}}
  - request: {method: PUT, path: /v1/nodes/default~running/maintenance, body: {}}
  - request: {method: DELETE, path: /v1/nodes/default~running}
  - request:
      method: POST
      path: /v1/nodes
      body: {name: default~running, uuid: &id 6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41, driver: redfish}
  - patch: {host: running, status: {provisioning: {ID: *id}, triedCredentials: null}}
  - annotate: {host: running, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {node: running, state: active}
