name: crash-then-delete
description: A node whose ID was never saved is still removed with its host.
steps:
  - trap: {request: create-node, then: crash-after}
  - host: {name: worker-0}
  - wait: {node: worker-0, gone: false}
  - expect: {host: worker-0, status: {provisioning: {ID: ""}}, trapped: true}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true}
