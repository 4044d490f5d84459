name: late-servicing-reboots-nothing
description: A request for servicing that timed out does not reboot the server hours later.
ironic: {timing: realistic}
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot}}
  - host: {name: w, image: true, virtual_media: true}
  - settle: {}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: "http://images.test/data.iso"}}
  - patch: {kind: HostFirmwareSettings, metadata: {name: w}, spec: {settings: {LogicalProc: Disabled}}}
  - trap: {request: service, then: delay, by: 2h}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - advance: 3h
  - expect: {node: w, verbs: [manage, inspect, provide, active, service, manage, adopt]}
  - expect: {server: w, power: "on", has: {bios: {LogicalProc: Disabled}, media: {cdrom: "http://images.test/data.iso"}}}
