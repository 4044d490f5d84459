name: detach-comes-before-force
description: "No breach: a forced deletion of a detached host waits for the work of another client."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/maintenance", body: {reason: new fans}, may_fail: true}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - annotate: {host: worker-0, with: {pyrite.dev/force-delete: ""}}
  - delete: {host: worker-0}
  - expect: {kept: P7}
