name: dead-bmc-frees-its-slot
description: A host that waits for its BMC holds no provisioning slot.
operator: {provisioning_limit: 1}
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - server: {host: w, with: {bmc: {reachable: false}}}
  - advance: 1h
  - patch: {host: w, spec: {image: null}}
  - advance: 1m
  - host: {name: b, image: true}
  - advance: 24h
  - expect: {host: b, status: {provisioning: {state: provisioned}}}
