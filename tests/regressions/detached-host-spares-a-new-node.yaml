name: detached-host-spares-a-new-node
description: A detached host leaves alone a node of its name that someone else makes.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ''}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - request: {method: POST, path: /v1/nodes, body: {name: default~w, driver: fake-hardware}}
  - advance: 1m
  - expect: {node: w, gone: false}
