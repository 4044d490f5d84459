name: servicing-outlasts-another-error
description: Servicing that has failed or was cut short is done again, although the node is lost, its adoption fails and the operator crashes.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: failed}, spec: {firmwareUpdates: onReboot}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: cut-short}, spec: {firmwareUpdates: onReboot}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: done}, spec: {firmwareUpdates: onReboot}}
  - host: {name: failed, image: true}
  - host: {name: cut-short, image: true}
  - host: {name: done, image: true}
  - settle: {}
  - rule: {when: {node: failed, step: firmware.update}, then: {fail: bad signature}, times: 1}
  - rule: {name: hold, when: {node: cut-short, step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: failed, spec: &update {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - patch: {kind: HostFirmwareComponents, name: cut-short, spec: *update}
  - patch: {kind: HostFirmwareComponents, name: done, spec: *update}
  - annotate: {host: cut-short, with: {reboot.metal3.io: ""}}
  - annotate: {host: done, with: {reboot.metal3.io: ""}}
  - settle: {}
  - crash: operator
  - settle: {}
  - annotate: {host: failed, with: {reboot.metal3.io: ""}}
  - wait: {host: failed, status: {errorType: servicing error}}
  - never: {host: done, status: {conditions: [{type: ServicingOwed}]}, pyrite_only: true}
  - never: {host: done, status: {operationalStatus: servicing}}

  - rule: {name: broken, when: {state: adopting}, then: {fail: BMC is busy}}
  - restart: {database: lose}
  - unrule: hold
  - wait: {host: failed, status: &owed {errorType: provisioned registration error, conditions: [{type: ServicingOwed, status: "True"}]}, pyrite_only: true}
  - wait: {host: cut-short, status: *owed, pyrite_only: true}
  - crash: operator
  - advance: 1m
  - expect: {host: failed, status: *owed, pyrite_only: true}
  - expect: {host: cut-short, status: *owed, pyrite_only: true}
  - unrule: broken
  - settle: {}
  - expect: {server: failed, power: "on", has: {firmware: {bmc: "2.00"}}, pyrite_only: true}
  - expect: {server: cut-short, power: "on", has: {firmware: {bmc: "2.00"}}, pyrite_only: true}
  - expect: {kind: BareMetalHost, has: {status: {conditions: [{type: ServicingOwed}]}}, at_most: 0, pyrite_only: true}
  - expect: {node: done, target: service, at_most: 1}
