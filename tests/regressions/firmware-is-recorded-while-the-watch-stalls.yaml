name: firmware-is-recorded-while-the-watch-stalls
description: Firmware is flashed once although the watch has never shown its HostFirmwareComponents.
seed: 349879
ironic: {max_version: "1.109", timing: fast}
operator: {provisioning_limit: 1}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - trap: {request: edit-host, skip: 1, then: lose-reply}
  - trap: {request: patch-node, then: crash-before}
  - trap: {request: inspect, then: unavailable}
  - settle: {until: {trapped: true}}
  - watch: stall
  - apply: {kind: HostFirmwareSettings, metadata: {name: worker-1}, spec: {settings: {SriovGlobalEnable: Enabled}}}
  - annotate: {host: worker-1, with: {reboot.metal3.io: ""}}
  - trap: {request: store-status, by: 1ms, skip: 2, then: delay-reply}
  - trap: {request: store-status, skip: 2, then: conflict}
  - trap: {request: write-hardware-data, by: 15ms, then: delay}
  - apply: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: "http://images.test/firmware-2.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - rule: {when: {state: servicing}, then: {fail: injected failure}, times: 1}
  - settle: {until: {node: worker-1, state: servicing}}
  - expect: {kept: P7}
