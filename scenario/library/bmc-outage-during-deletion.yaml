name: bmc-outage-during-deletion
description: A deleted host waits for its dead BMC however long that takes, and its server is then erased.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, state: provisioned}
  - server: {host: worker-0, with: {bmc: {reachable: false}}}
  - wait: {node: worker-0, has: {fault: power failure}}
  - advance: 10m
  # Ironic has forgotten the power state, which is no reason to change it.
  - expect: {node: worker-0, target: power on, at_most: 0}
  - expect: {host: worker-0, status: {errorType: power management error, errorMessage: "*fault*", errorCount: 1, poweredOn: true}, pyrite_only: true}
  - delete: {host: worker-0}
  - advance: 2h
  - expect: {host: worker-0, status: {provisioning: {state: deprovisioning}, operationalStatus: error}, pyrite_only: true}
  - server: {host: worker-0, with: {bmc: {reachable: true}}}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", image: false}
  - expect: {kind: Event, has: {reason: CleanupAbandoned}, at_most: 0}
