steps:
  - request: {method: POST, path: /v1/nodes, body: {name: default~theirs, driver: fake-hardware}}
  - crash: operator
  - settle: {}
  - expect: {kept: P4}
