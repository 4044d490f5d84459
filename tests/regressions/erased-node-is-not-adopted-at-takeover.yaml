name: erased-node-is-not-adopted-at-takeover
description: With no record of ours, the node's own past shows that it was not made for an adoption.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, status: {conditions: null}}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - advance: 20m
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: manage}}
  - advance: 1m
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: null}}
  - advance: 1h
  - expect: {server: w, image: false}
  - expect: {host: w, status: {conditions: [{type: Ready, status: "False"}]}}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}}
