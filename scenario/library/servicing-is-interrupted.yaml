name: servicing-is-interrupted
description: Firmware counts as flashed only if its servicing ends well, whatever else happens to the host meanwhile.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - settle: {}

  # The Secret is missing for a while, and the servicing ends well behind that error.
  - rule: &hold {name: hold, when: {node: w, step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [&two {component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: &reboot {host: w, with: {reboot.metal3.io: ""}}
  - settle: {}
  - never: {host: w, status: {conditions: [{type: ServicingOwed}]}, pyrite_only: true}
  - patch: {host: w, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: w, status: {errorType: registration error}}
  - unrule: hold
  - advance: 10s
  - server: {host: w, with: {power: "on"}}
  - advance: 5m
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*two, &bios {component: bios, url: http://images.test/2.0.0.bin}]}}
  - patch: {host: w, spec: {bmc: {credentialsName: w-bmc}}}
  - settle: {}
  - expect: {server: w, has: {firmware: {bmc: "2.00", bios: 1.0.0}}}

  # A detach with no servicing under way leaves the record alone.
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - settle: {}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [*two]}}}

  # The reply is lost, so the server is serviced once more.
  - mark: {}
  - trap: {request: service, then: lose-reply}
  - annotate: *reboot
  - settle: {}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [*two, *bios]}}}
  - expect: {node: w, target: service, at_most: 2}

  # The image is taken away, so the update is made up for in `preparing`.
  - rule: *hold
  - rule: {when: {node: w, step: firmware.update}, then: {fail: bad signature}, times: 1}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*bios, {component: bmc, url: http://images.test/3.00.bin}]}}
  - annotate: *reboot
  - settle: {}
  - patch: {host: w, spec: {image: null}}
  - advance: 10s
  - unrule: hold
  - settle: {}
  - expect: {host: w, state: available}
  - expect: {server: w, has: {firmware: {bmc: "3.00"}}, pyrite_only: true}
