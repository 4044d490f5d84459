name: reboot-is-taken-back
description: "No breach: a reboot that is taken back at once applies no firmware."
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - replace: {host: worker-0}
  - expect: {kept: P7}
