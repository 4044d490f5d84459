name: moved-host-keeps-its-mac
description: A host that arrives with its status annotation keeps its boot MAC from a copy.
seed: 305681
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: copy-of-worker-0, image: true, spec: {bootMACAddress: "02:00:00:00:00:00"}}
  - settle: {}
  - put_back: {host: worker-0, with_status: true}
  - restart: {database: lose, down_for: 0s}
  - settle: {}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
