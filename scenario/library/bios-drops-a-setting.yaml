name: bios-drops-a-setting
description: A setting that the BIOS takes but does not keep is reported, and does not send the server round in a loop.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - apply: {kind: HostFirmwareSettings, metadata: {name: w}, spec: {settings: {LogicalProc: Disabled, ProcTurboMode: Disabled}}}
  - apply: {kind: HostFirmwareComponents, metadata: {name: w}, spec: {updates: [{component: bios, url: http://images.test/2.0.0.bin}]}}
  - rule: &flash {name: flash, when: {node: w, step: firmware.update}, then: {pause: true}}
  - host: {name: w, image: true}
  - wait: {rule: flash}
  # The new firmware puts one setting back.
  - server: {host: w, with: {bios: {BootMode: Uefi, LogicalProc: Enabled, ProcTurboMode: Disabled}}}
  - unrule: flash
  - wait: {host: w, state: preparing, status: {errorType: preparation error, errorMessage: "*not keep*LogicalProc"}, pyrite_only: true}
  - advance: 30s
  - expect: {node: w, verbs: [manage, inspect, clean], pyrite_only: true}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [{url: http://images.test/2.0.0.bin}]}}, pyrite_only: true}
  - wait: {host: w, state: provisioned, status: {operationalStatus: OK}}
  - expect: {server: w, has: {bios: {LogicalProc: Disabled}, firmware: {bios: 2.0.0}}}

  - never: {host: w, status: {operationalStatus: error}}
  - rule: *flash
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {ProcTurboMode: Enabled}}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bios, url: http://images.test/3.0.0.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {rule: flash}
  - server: {host: w, with: {bios: {BootMode: Uefi, LogicalProc: Disabled, ProcTurboMode: Disabled}}}
  - unrule: flash
  - settle: {}
  - expect: {kind: Event, has: {reason: SettingsNotApplied, type: Warning, message: "*ProcTurboMode"}, count: 1, at_most: 1, pyrite_only: true}
  - expect: {host: w, status: {operationalStatus: OK, poweredOn: true}}
  - expect: {node: w, target: service, at_most: 1, pyrite_only: true}

  # The next reboot tries again.
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {server: w, power: "on", has: {bios: {ProcTurboMode: Enabled}}}
  - expect: {node: w, target: service, count: 2, at_most: 2, pyrite_only: true}
