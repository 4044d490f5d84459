name: doubt-outlasts-its-node
description: Neither a detach nor a lost database ends a doubt, since neither changes what is on the server.
steps:
  - host: {name: in-use, image: true}
  - host: {name: emptied, image: true}
  - settle: {}
  - never: {server: in-use, image: false}
  - patch: {host: in-use, status: {provisioning: {state: available, image: null}}}
  - request: {method: PUT, path: /v1/nodes/default~emptied/states/provision, body: {target: deleted}}
  - settle: {}
  - expect: &in-use {host: in-use, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: UnexpectedImage}]}}
  - expect: &emptied {host: emptied, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ImageGone}]}}

  - annotate: {host: in-use, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: in-use, status: {operationalStatus: detached}}
  - expect: {node: in-use, gone: true}
  - annotate: {host: in-use, with: {baremetalhost.metal3.io/detached: null}}
  - restart: {database: lose}
  - settle: {}
  - expect: *in-use
  - expect: *emptied
  - expect: {method: POST, path: /v1/nodes, at_most: 2}

  # Nor does a new node of the host's name, which knows nothing of the server.
  - request: {method: POST, path: /v1/nodes, body: {name: default~in-use, driver: redfish}}
  - advance: 2m
  - expect: *in-use
  # That node is not the host's to remove.
  - annotate: {host: in-use, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: in-use, status: {operationalStatus: detached}}
  - advance: 2m
  - expect: {node: in-use, gone: false}
  - annotate: {host: in-use, with: {baremetalhost.metal3.io/detached: null}}

  # A spec that agrees with the server ends it.
  - patch: {host: in-use, spec: {externallyProvisioned: true}}
  - patch: {host: emptied, spec: {image: null}}
  - wait: {host: in-use, state: externally provisioned, status: {operationalStatus: OK}}
  - wait: {host: emptied, state: available, status: {operationalStatus: OK}}
