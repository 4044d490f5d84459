name: node-in-maintenance
description: Maintenance that somebody has left on a node holds up neither a deployment nor a deletion.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {reason: by hand}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {reason: by hand}}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", image: false}
