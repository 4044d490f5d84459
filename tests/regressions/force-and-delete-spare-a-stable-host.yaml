name: force-and-delete-spare-a-stable-host
description: Deleting a host does not let force interrupt work on a server that was provisioned.
ironic: {max_version: "1.109"}
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - rule: {name: hold, when: {node: w, state: wait call-back}, then: {pause: true}}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: rebuild}}
  - wait: {node: w, state: wait call-back}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - settle: {}
  - expect: {node: w, state: wait call-back}
  - never: {node: w, target: deleted}
  - delete: {host: w}
  - settle: {}
