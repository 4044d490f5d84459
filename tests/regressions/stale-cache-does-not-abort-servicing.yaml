name: stale-cache-does-not-abort-servicing
description: Servicing that began on a policy which the watch has not brought is let finish.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - watch: stall
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - restart: {database: lose, down_for: 0s}
  - settle: {}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, manage, adopt, service]}
  - expect: {kept: P7}
