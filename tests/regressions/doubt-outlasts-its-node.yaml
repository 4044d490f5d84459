name: doubt-outlasts-its-node
description: Neither a lost database nor a detach makes a server that was found in use look free.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, status: {provisioning: {state: available, image: null}}}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: UnexpectedImage}, {type: Ready, status: "False"}]}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - restart: {database: lose}
  - crash: operator
  - advance: 1h
  - expect: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: UnexpectedImage}, {type: Ready, status: "False"}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - settle: {}
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {server: w, power: "on", counters: {wipes: 1, deploys: 1}}
