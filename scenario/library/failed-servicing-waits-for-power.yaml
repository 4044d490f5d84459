name: failed-servicing-waits-for-power
description: A server whose servicing fails can be kept off, and is serviced again when it is wanted on.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - settle: {}
  - never: {host: w, status: {provisioning: {raid: null}}}
  - never: {host: w, status: {conditions: [{type: ChangeRequested}]}, pyrite_only: true}
  - rule: {name: hold, when: {node: w, step: firmware.update}, then: {pause: true}}
  - rule: {when: {node: w, step: firmware.update}, then: {fail: bad signature}, times: 2}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [&bmc {component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {rule: hold}
  - patch: {host: w, spec: {online: false}}
  - advance: 30s
  - expect: {host: w, status: {operationalStatus: servicing}}
  - expect: {kind: Event, has: {reason: ServicingError}, at_most: 0}
  - unrule: hold
  - settle: {}
  - expect: {server: w, power: "off", pyrite_only: true}
  - expect: {host: w, status: {conditions: [{type: Progressing, message: "*Servicing*failed*"}]}, pyrite_only: true}
  - expect: {kind: Event, has: {reason: ServicingError, message: "*bad signature*"}, count: 1, at_most: 1, pyrite_only: true}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: []}}, pyrite_only: true}
  - crash: operator
  - settle: {}
  - expect: {node: w, target: service, at_most: 1, pyrite_only: true}

  - patch: {host: w, spec: {online: true}}
  - wait: {node: w, target: service, count: 2}
  - wait: {node: w, state: service failed}
  - advance: 20s
  - expect: {host: w, status: {errorType: servicing error, conditions: [{type: Ready, status: "False"}]}}
  - expect: {kind: BareMetalHost, has: {status: {conditions: [{type: ServicingOwed}]}}, at_most: 0, pyrite_only: true}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: []}}, pyrite_only: true}
  - settle: {}
  - expect: {host: w, status: {operationalStatus: OK, errorCount: 0, poweredOn: true}}
  - expect: {server: w, booted_from: disk, has: {firmware: {bmc: "2.00"}}}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [*bmc]}}}
  - expect: {node: w, target: abort, at_most: 0}

  # Without a policy there is nothing to try again, so the server gets its image back.
  - rule: {when: {node: w, step: firmware.update}, then: {fail: bad signature}, times: 1}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/3.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {host: w, status: {errorType: servicing error}}
  - patch: {host: w, spec: {online: false}}
  - settle: {}
  - delete: {kind: HostUpdatePolicy, name: w}
  - patch: {host: w, spec: {online: true}}
  - settle: {}
  - expect: {node: w, state: active, power: "on", pyrite_only: true}
  - expect: {server: w, booted_from: disk, has: {firmware: {bmc: "2.00"}}}
