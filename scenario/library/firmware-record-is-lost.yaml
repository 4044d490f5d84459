name: firmware-record-is-lost
description: An update whose record is lost while it is being flashed is reported, and not flashed again until the next reboot.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - rule: {name: hold, when: {node: w, step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: &update {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {rule: hold}
  - wait: {kind: HostFirmwareComponents, name: w, has: {status: *update}, pyrite_only: true}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*firmware.update*"}]}, pyrite_only: true}

  # A resource that is made anew has no status.
  - delete: {kind: HostFirmwareComponents, name: w}
  - apply: {kind: HostFirmwareComponents, metadata: {name: w}, spec: *update}
  - unrule: hold
  - wait: {kind: Event, has: {reason: SettingsNotApplied, message: "*record*not kept*"}, pyrite_only: true}
  - wait: {host: w, status: {operationalStatus: OK, poweredOn: true}}
  - expect: {server: w, has: {firmware: {bmc: "2.00"}}}
  - expect: {node: w, target: service, at_most: 1, pyrite_only: true}

  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {kind: HostFirmwareComponents, name: w, has: {status: *update}, pyrite_only: true}
