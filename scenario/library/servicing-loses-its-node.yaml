name: servicing-loses-its-node
description: Firmware that was being flashed when its node was lost or detached is not taken for flashed.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareUpdates: onReboot}}
  - host: {name: worker-0, image: true}
  - settle: {}
  - rule: {name: hold, when: {step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: worker-0, spec: {updates: [&first {component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - restart: {database: lose}
  - unrule: hold
  - settle: {}
  - expect: {server: worker-0, power: "on", has: {firmware: {bmc: "2.00"}}}

  # With no servicing under way, a new node changes nothing.
  - mark: {}
  - restart: {database: lose}
  - settle: {}
  - expect: {target: service, at_most: 0}
  - expect: {kind: HostFirmwareComponents, name: worker-0, has: {status: {updates: [*first]}}}

  - rule: {name: hold, when: {step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: worker-0, spec: {updates: [&second {component: bmc, url: http://images.test/3.00.bin}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: '{"force":true}'}}
  - settle: {}
  # Not even force interrupts work on a server in use.
  - expect: {node: worker-0, state: service wait}
  - expect: {kind: HostFirmwareComponents, name: worker-0, has: {status: {updates: [*second]}}, pyrite_only: true}
  - rule: {when: {step: firmware.update}, then: {fail: bad signature}, times: 1}
  - unrule: hold
  - wait: {host: worker-0, status: {operationalStatus: detached}}
  - expect: {kind: HostFirmwareComponents, has: {status: {updates: [*second]}}, at_most: 0}
