name: detached-host-keeps-no-node
description: A node that was asked for before a detach, and is made after it, is removed too.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - trap: {request: create-node, then: crash-in-flight, by: 2m}
  - restart: {database: lose}
  - wait: {trapped: true}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - advance: 5m
  - expect: {method: POST, path: /v1/nodes, count: 2}
  - expect: {node: w, gone: true}
  - expect: {server: w, power: "on", image: true}
