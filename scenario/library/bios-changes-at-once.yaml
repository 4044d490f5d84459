name: bios-changes-at-once
description: BIOS settings are read again after a cleaning, even one so quick that the node's time stamp stays the same.
ironic: {timing: instant}
steps:
  - apply: {kind: HostFirmwareSettings, metadata: {name: w}, spec: {settings: {LogicalProc: Disabled}}}
  - host: {name: w, spec: {inspectionMode: disabled}}
  - never: {host: w, status: {operationalStatus: error}}
  - wait: {host: w, state: available}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {settings: {LogicalProc: Disabled}}}}
  - expect: {node: w, verbs: [manage, clean], pyrite_only: true}
