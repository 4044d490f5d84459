name: firmware-record-outlives-a-crash
description: A record of firmware that lands after its servicing has failed is taken back.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - rule: {when: {state: service wait}, then: {fail: injected failure}, times: 5}
  - trap: {request: write-object, skip: 1, then: crash-in-flight}
  - settle: {}
  - expect: {kept: P7}
