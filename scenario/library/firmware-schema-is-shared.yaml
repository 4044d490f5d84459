name: firmware-schema-is-shared
description: Servers with the same BIOS share one FirmwareSchema, which comes back if it is lost and goes with the last of them.
steps:
  - host: {name: a, server: {bios: {BootMode: Uefi}}}
  - host: {name: b, server: {bios: {BootMode: Uefi}}}
  - host: {name: other}
  - settle: {}
  - expect: {kind: FirmwareSchema, count: 2, at_most: 2}
  # printf '[Bios BootMode Enumeration Uefi false]' | sha256sum
  - expect: {kind: HostFirmwareSettings, name: b, has: {status: {schema: {name: &name schema-88c8e21b, namespace: default}}}}
  - expect: &shared {kind: FirmwareSchema, name: *name, has: {metadata: {ownerReferences: [{name: a}, {name: b}]}}}

  - delete: {kind: FirmwareSchema, name: *name}
  - crash: operator
  - settle: {}
  - expect: *shared
  - expect: {kind: FirmwareSchema, name: *name, has: {spec: {hardwareVendor: Pyrite, hardwareModel: "?*"}}}

  # Ironic reads the BIOS anew when it changes a setting.
  - server: {host: other, with: {bios: {BootMode: Uefi, LogicalProc: Enabled, NewSetting: "On"}}}
  - patch: {kind: HostFirmwareSettings, name: other, spec: {settings: {LogicalProc: Disabled}}}
  - wait: {kind: HostFirmwareSettings, name: other, has: {status: {settings: {NewSetting: "On"}}}}
  # A status never names a schema that has yet to be made.
  - expect: {kind: FirmwareSchema, has: &grown {spec: {schema: {NewSetting: {attribute_type: Enumeration}}}}, pyrite_only: true}
  - wait: {kind: FirmwareSchema, has: *grown}

  - delete: {host: a}
  - settle: {}
  - expect: {kind: FirmwareSchema, name: *name, gone: false}
  - delete: {host: b}
  - wait: {kind: FirmwareSchema, name: *name, gone: true}

  # A fleet would not fit the list of owners, so the seventeenth server empties it for good.
  - host: {name: r1, server: &alike {bios: {BootMode: Uefi}}, spec: &quick {inspectionMode: disabled}}
  - host: {name: r2, server: *alike, spec: *quick}
  - host: {name: r3, server: *alike, spec: *quick}
  - host: {name: r4, server: *alike, spec: *quick}
  - host: {name: r5, server: *alike, spec: *quick}
  - host: {name: r6, server: *alike, spec: *quick}
  - host: {name: r7, server: *alike, spec: *quick}
  - host: {name: r8, server: *alike, spec: *quick}
  - host: {name: r9, server: *alike, spec: *quick}
  - host: {name: r10, server: *alike, spec: *quick}
  - host: {name: r11, server: *alike, spec: *quick}
  - host: {name: r12, server: *alike, spec: *quick}
  - host: {name: r13, server: *alike, spec: *quick}
  - host: {name: r14, server: *alike, spec: *quick}
  - host: {name: r15, server: *alike, spec: *quick}
  - host: {name: r16, server: *alike, spec: *quick}
  - advance: 5s
  - crash: operator
  - advance: 5s
  - expect: {kind: FirmwareSchema, name: *name, has: {metadata: {ownerReferences: [{name: r1}, {name: r16}]}}}
  - host: {name: r17, server: *alike, spec: *quick}
  - advance: 5s
  - expect: {kind: FirmwareSchema, name: *name, has: {metadata: {ownerReferences: []}}, pyrite_only: true}
