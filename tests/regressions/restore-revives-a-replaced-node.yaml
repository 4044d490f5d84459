name: restore-revives-a-replaced-node
description: A restore of Ironic brings back a node that a late power-off can reach, and it is replaced again.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - trap: {request: power, by: 10m, then: delay}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - backup: ironic
  - settle: {until: {node: worker-0, state: adopting}}
  - restore: ironic
  - advance: 3h
  - expect: {server: worker-0, power: "on", counters: {power_offs: 2}}
