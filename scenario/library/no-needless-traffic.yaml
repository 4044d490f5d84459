name: no-needless-traffic
description: Discovery is done once, and a host at rest is neither written to nor asked about.
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - expect: {method: GET, path: /v1, at_most: 1}
  - expect: {method: GET, path: /v1/drivers, at_most: 1}

  - mark: {}
  - advance: 1h
  - watch: expire
  - advance: 1h
  - expect: {host: worker-0, unchanged: true}
  - expect: {host: worker-1, unchanged: true}
  - expect: {kind: Secret, name: worker-0-bmc, unchanged: true}
  - expect: {method: PUT, at_most: 0}
  - expect: {method: PATCH, at_most: 0}
  - expect: {method: GET, path: /v1/drivers, at_most: 0}

  # One pass, which has nothing to do, reads the node once at most.
  - mark: {}
  - patch: {host: worker-0, metadata: {labels: {rack: one}}}
  - settle: {}
  - expect: {node: worker-0, path: "*", at_most: 1}

  # One busy node is followed by itself, and not by listing them all.
  - mark: {}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, state: available}
  - expect: {method: GET, path: /v1/nodes, at_most: 2, pyrite_only: true}
