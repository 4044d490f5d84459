name: dead-bmc-does-not-block-deletion
description: A deletion waits for a dead BMC, since the disk is not erased, until it is forced.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - server: {host: w, with: {bmc: {reachable: false}}}
  - advance: 1h
  - delete: {host: w}
  - advance: 48h
  - expect: {host: w, status: {provisioning: {state: deprovisioning}, operationalStatus: error}}
  - annotate: {host: w, with: {pyrite.dev/force-delete: ""}}
  - wait: {host: w, gone: true}
