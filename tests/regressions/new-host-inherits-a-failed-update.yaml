name: new-host-inherits-a-failed-update
description: A new host does not believe the record of firmware that its namesake was flashing.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: "http://images.test/firmware-2.bin"}]}}
  - rule: {when: {state: clean wait}, then: {fail: injected failure}, times: 2}
  - settle: {until: {node: worker-0, state: clean wait}}
  - put_back: {host: worker-0}
  - advance: 3h
  - expect: {server: worker-0, has: {firmware: {bmc: firmware-2}}}
