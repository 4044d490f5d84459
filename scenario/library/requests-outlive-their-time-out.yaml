name: requests-outlive-their-time-out
description: A reboot or a servicing that lands long after its time-out does not restart a server in use.
steps:
  - host: {name: always-on, image: true, spec: {disablePowerOff: true}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: serviced}, spec: {firmwareSettings: onReboot}}
  - host: {name: serviced, image: true}
  - settle: {}

  - trap: {request: power, host: always-on, then: delay, by: 20m}
  - annotate: {host: always-on, with: {reboot.metal3.io/fence: ""}}
  - advance: 30m
  # One for its deployment, and one for the annotation.
  - expect: {server: always-on, power: "on", counters: {power_offs: 2}, pyrite_only: true}

  - trap: {request: service, host: serviced, then: delay, by: 20m}
  - patch: {kind: HostFirmwareSettings, name: serviced, spec: {settings: {LogicalProc: Disabled}}}
  - annotate: {host: serviced, with: {reboot.metal3.io: ""}}
  - wait: {trapped: true}
  - patch: {kind: HostFirmwareSettings, name: serviced, spec: {settings: {LogicalProc: null}}}
  - advance: 10m
  - never: {server: serviced, power: "off", pyrite_only: true}
  - advance: 20m
  - expect: {server: serviced, has: {bios: {LogicalProc: Enabled}}, pyrite_only: true}
