name: retried-servicing-fails-after-a-crash
description: Firmware that a retry did not flash is taken off the record, although the first error is still stored.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - rule: {when: {state: service wait}, then: {fail: injected failure}, times: 5}
  - trap: {request: write-object, skip: 6, then: crash-after}
  - settle: {}
  - expect: {kept: P7}
