name: servicing-loses-its-reply
description: Firmware is recorded although the reply to the request for servicing was lost.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - trap: {request: service, then: lose-reply}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {kept: P7}
