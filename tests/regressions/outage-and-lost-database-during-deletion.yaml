name: outage-and-lost-database-during-deletion
description: The node cannot even be made again while the BMC is away, and the disk is erased when it is back.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - server: {host: w, with: {bmc: {reachable: false}}}
  - restart: {database: lose}
  - delete: {host: w}
  - advance: 3h
  - server: {host: w, with: {bmc: {reachable: true}}}
  - wait: {host: w, gone: true}
  - expect: {server: w, image: false}
