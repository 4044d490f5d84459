name: power-change-fails
description: A power change that is accepted and then fails shows as an error, and is retried the hard way.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {provisioning: {state: deprovisioning}}}
  - rule: {name: stuck, when: {node: worker-0, power: "off"}, then: {fail: BMC timed out}}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {host: worker-0, status: {errorType: power management error, errorCount: 1}}
  - expect: {node: worker-0, target: soft power off}
  # The first back-off is longer than a minute.
  - advance: 55s
  - expect: {host: worker-0, status: {errorCount: 1}}
  - wait: {host: worker-0, status: {errorType: power management error, errorCount: 3}}
  - expect: {node: worker-0, target: power off, count: 2}
  - expect: {node: worker-0, target: soft power off, at_most: 1}
  - expect: {host: worker-0, status: {provisioning: {state: provisioned}, poweredOn: true}}

  - unrule: stuck
  - wait: {host: worker-0, status: {operationalStatus: OK, errorType: null, errorCount: 0, poweredOn: false}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "off", image: true}
  - expect: {kind: Event, has: {reason: PowerManagementError, message: "*BMC timed out*"}}

  - rule: {when: {node: worker-0, power: "on"}, then: {fail: BMC timed out}, times: 1}
  - patch: {host: worker-0, spec: {online: true}}
  - wait: {host: worker-0, status: {errorType: power management error, errorCount: 1, poweredOn: false}}
  - wait: {host: worker-0, status: {operationalStatus: OK, errorCount: 0, poweredOn: true}}

  # The error of a reboot ends when the server is off, so it does not hold back the second half.
  - rule: {when: {node: worker-0, power: "off"}, then: {fail: BMC timed out}, times: 1}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {errorType: power management error}}
  - wait: {host: worker-0, status: {poweredOn: false}}
  - expect: {host: worker-0, status: {errorType: null, errorCount: 0}, has: {metadata: {annotations: {reboot.metal3.io: "*"}}}}
  - wait: {host: worker-0, status: {poweredOn: true}}
