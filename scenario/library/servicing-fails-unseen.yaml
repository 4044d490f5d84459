name: servicing-fails-unseen
description: Failed servicing is done again, although the operator that began it has died, or another error has hidden the failure.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}

  # The operator dies when it has recorded a retry, and the retry fails before the next one looks.
  - rule: {when: {node: w, step: firmware.update}, then: {fail: bad signature}, times: 2}
  - patch: {kind: HostFirmwareComponents, name: w, spec: &two {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: &reboot {host: w, with: {reboot.metal3.io: ""}}
  - wait: &failed {host: w, status: {errorType: servicing error}}
  - wait: {node: w, target: service, count: 2}
  - wait: {kind: HostFirmwareComponents, name: w, has: {status: *two}, pyrite_only: true}
  - crash: operator
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - wait: {node: w, state: service failed}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: null}}
  - wait: &well {host: w, status: {operationalStatus: OK, poweredOn: true}}
  - expect: {server: w, has: {firmware: {bmc: "2.00"}}}

  # A missing Secret takes the failure's place in the status, and then the node is lost too.
  - rule: {when: {node: w, step: firmware.update}, then: {fail: bad signature}, times: 1}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/3.00.bin}]}}
  - annotate: *reboot
  - wait: *failed
  - patch: {host: w, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: w, status: {errorType: registration error}}
  - expect: &owed {host: w, status: {conditions: [{type: ServicingOwed, status: "True"}]}, pyrite_only: true}
  - restart: {database: lose, down_for: 3m}
  - crash: operator
  - advance: 2m
  - expect: *owed
  - patch: {host: w, spec: {bmc: {credentialsName: w-bmc}}}
  - wait: {server: w, has: {firmware: {bmc: "3.00"}}}
  - wait: *well
