name: adoption-fails
description: A failed adoption is reported and retried, and never costs the running server its disk.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {provisioning: {state: deprovisioning}}}
  - never: {server: worker-0, power: "off"}
  - rule: {name: refuse, when: {node: worker-0, state: adopting}, then: {fail: no boot device}}
  - restart: {database: lose}
  - wait: {host: worker-0, status: {errorType: provisioned registration error}}
  # The first back-off is longer than a minute.
  - advance: 55s
  - expect: {node: worker-0, target: adopt, at_most: 1}
  - wait: {host: worker-0, status: {errorType: provisioned registration error, errorCount: 2}}
  - expect: {host: worker-0, status: {provisioning: {state: provisioned}}}

  - unrule: refuse
  - wait: {node: worker-0, state: active}
  - wait: {host: worker-0, status: {operationalStatus: OK, errorCount: 0}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active, manage, adopt, adopt, adopt]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}
