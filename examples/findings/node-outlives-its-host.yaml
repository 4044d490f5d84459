description: A host that is deleted while its node is being created leaves the node in Ironic.
ironic: {max_version: "1.109"}
steps:
  - host: {name: worker-0, image: true}
  - trap: {host: worker-0, request: create-node, by: 1s, then: delay}
  - wait: {trapped: true}
  - delete: {host: worker-0}
  - expect: {kept: P4}
