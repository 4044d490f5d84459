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
