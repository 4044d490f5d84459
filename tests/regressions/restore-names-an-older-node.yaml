name: restore-names-an-older-node
description: The same, where the restored status names a node that Ironic has lost since.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - backup: cluster
  - trap: {request: deleted, by: 45s, then: delay}
  - restart: {database: lose, down_for: 0s}
  - settle: {}
  - patch: {host: worker-0, spec: {customDeploy: null, image: null}}
  - settle: {until: {host: worker-0, state: deprovisioning}}
  - restore: cluster
  - settle: {}
  - advance: 3h
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1}}
