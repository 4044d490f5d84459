name: failed-servicing-of-an-offline-host
description: A server that is wanted off stays off after a failed servicing, and its host says what failed.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - rule: {when: {state: service wait}, then: {fail: injected failure}, times: 1}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: "http://images.test/firmware-2.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - settle: {until: {node: worker-0, state: service wait}}
  - patch: {host: worker-0, spec: {online: false}}
  - settle: {}
  - expect: {kept: P7}
