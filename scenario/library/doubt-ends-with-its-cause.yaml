name: doubt-ends-with-its-cause
description: Someone undeploys the node by hand, and the host goes on with no annotation.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: w, metadata: {finalizers: null}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - host: {name: w, spec: {bootMACAddress: "02:00:00:00:00:00"}}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ForeignNode}, {type: Ready, status: "False"}]}}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - wait: {host: w, status: {operationalStatus: OK, provisioning: {state: available}}}
