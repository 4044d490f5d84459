steps:
  - request: {method: POST, path: /v1/nodes, body: {name: default~theirs, driver: fake-hardware}}
  - host: {name: w}
  - wait: {host: w, state: available}
  - crash: operator
  - settle: {}
  - expect: {kept: P4}
