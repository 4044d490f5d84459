name: deletion-gives-up-cleaning
description: A deleted host whose server cannot be cleaned goes after the fourth failure, with a warning.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - rule: {when: {node: worker-0, step: erase_devices_metadata}, then: {fail: disk is read-only}}
  - never: {host: worker-0, status: {errorCount: 5}}
  - delete: {host: worker-0}
  - wait: {host: worker-0, status: {errorType: provisioning error, errorCount: 4}}
  - wait: {host: worker-0, gone: true}
  - wait: {host: worker-0, event: CleanupAbandoned, pyrite_only: true}
  - expect:
      node: worker-0
      gone: true
      verbs: [manage, inspect, provide, active, deleted, manage, provide, manage, provide, manage, provide]
  - expect: {server: worker-0, power: "off"}

  # The same goes for a server that will not switch off.
  - host: {name: worker-1}
  - wait: {host: worker-1, status: {provisioning: {state: available}, poweredOn: true}}
  - rule: {when: {node: worker-1, power: "off"}, then: {fail: BMC timed out}}
  - delete: {host: worker-1}
  - wait: {host: worker-1, status: {provisioning: {state: powering off before delete}, errorType: power management error}}
  - wait: {host: worker-1, gone: true}
  - expect: {node: worker-1, target: power off, count: 4, at_most: 4}
  - wait: {kind: Event, has: {reason: CleanupAbandoned, type: Warning, message: "*still be on*4 failures*"}, pyrite_only: true}
