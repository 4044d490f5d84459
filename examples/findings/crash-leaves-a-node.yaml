description: After a crash that follows the creation of a node, deleting the host leaves the node in Ironic.
steps:
  - trap: {request: create-node, then: crash-after}
  - host: {name: worker-0, image: true}
  - wait: {trapped: true}
  - delete: {host: worker-0}
  - expect: {kept: P4}
