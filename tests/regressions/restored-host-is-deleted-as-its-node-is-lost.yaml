name: restored-host-is-deleted-as-its-node-is-lost
description: The stored doubt is all that still says that the server is in use, so the deletion waits.
seed: 606263
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-2, image: true}
  - backup: cluster
  - settle: {until: {node: worker-2, state: active}}
  - restore: cluster
  - settle: {}
  - delete: {host: worker-0}
  - restart: {database: lose, down_for: 0s}
  - settle: {}
  - expect: {host: worker-0, state: registering, status: {operationalStatus: error}}
  - annotate: {host: worker-0, with: {pyrite.dev/resolve: erase}}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", counters: {wipes: 2}}
