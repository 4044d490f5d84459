name: new-host-inherits-a-finished-update
description: A new host does not flash again what its node shows to have ended well.
steps:
  - host: {name: a}
  - apply: {kind: HostFirmwareComponents, metadata: {name: a}, spec: {updates: [{component: bmc, url: "http://images.test/2.00.bin"}]}}
  - settle: {}
  - expect: {target: clean, count: 1, at_most: 1}
  - put_back: {host: a}
  - advance: 3h
  - expect: {target: clean, at_most: 1}
