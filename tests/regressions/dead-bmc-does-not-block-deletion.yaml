name: dead-bmc-does-not-block-deletion
description: A deletion gives up on a BMC that is dead for good.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - server: {host: w, with: {bmc: {reachable: false}}}
  - advance: 1h
  - delete: {host: w}
  - wait: {host: w, gone: true}
