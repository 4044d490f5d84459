name: detached-host-has-seen-an-image
description: The same, where that host has been detached since.
ironic: {timing: instant}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - settle: {}
  - put_back: {host: worker-1}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/detached: ""}}
  - host: {name: twin-of-worker-1, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/1"}}}
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - advance: 3h
  - expect: {host: twin-of-worker-1, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - expect: {server: worker-1, power: "on", image: true, counters: {wipes: 1}}
