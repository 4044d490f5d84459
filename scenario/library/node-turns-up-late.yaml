name: node-turns-up-late
description: A node that Ironic creates after its host has gone is removed, and another client's node with such a name is not.
steps:
  - request: {method: POST, path: /v1/nodes, body: {name: default~foreign, driver: ipmi, driver_info: {ipmi_address: foreign.test}}}
  - trap: {request: create-node, then: crash-in-flight, by: 5m}
  - host: {name: w}
  - wait: {trapped: true}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {node: w, gone: true}

  - mark: {}
  - wait: {node: w, gone: false}
  - wait: {node: w, gone: true, pyrite_only: true}
  - settle: {}
  - expect: {method: DELETE, path: /v1/nodes/*, count: 1, at_most: 1, pyrite_only: true}
