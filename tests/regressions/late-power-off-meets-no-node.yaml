name: late-power-off-meets-no-node
description: The first request of a reboot lands two hours after the reboot.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - settle: {}
  - trap: {request: power, then: delay, by: 2h}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - advance: 30m
  - expect: {server: w, power: "on"}
  - never: {server: w, power: "off"}
  - advance: 3h
  - expect: {host: w, event: NodeReplaced}
