name: node-in-maintenance
description: Maintenance that somebody else has set holds a deployment and a deletion back, until they end it.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {reason: by hand}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - settle: {}
  - expect: {node: worker-0, has: {maintenance: true}, verbs: [manage, inspect], pyrite_only: true}
  - request: {method: DELETE, path: /v1/nodes/default~worker-0/maintenance}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {reason: by hand}}
  - delete: {host: worker-0}
  - settle: {}
  - expect: {server: worker-0, image: true, pyrite_only: true}
  - request: {method: DELETE, path: /v1/nodes/default~worker-0/maintenance}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", image: false}
