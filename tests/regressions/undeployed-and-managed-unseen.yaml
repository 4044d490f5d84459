name: undeployed-and-managed-unseen
description: While the host is paused, another client leaves its node just as a new one would be.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - wait: {node: w, state: available, unlocked: true}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: manage}}
  - crash: operator
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: null}}
  - advance: 1h
  - expect: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ImageGone}, {type: Ready, status: "False"}]}}
  - expect: {node: w, state: manageable}
