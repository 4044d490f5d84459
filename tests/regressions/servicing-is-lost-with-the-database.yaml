name: servicing-is-lost-with-the-database
description: Firmware that was being flashed when Ironic lost its database is not recorded as flashed.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {until: {node: worker-0, state: service wait}}
  - restart: {database: lose, down_for: 0s}
  - expect: {kept: P7}
