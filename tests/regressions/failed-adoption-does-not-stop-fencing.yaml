name: failed-adoption-does-not-stop-fencing
description: The server is held off, and comes on again.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - settle: {}
  - rule: {when: {state: adopting}, then: {fail: nope}}
  - restart: {database: lose}
  - advance: 5m
  - annotate: {host: w, with: {reboot.metal3.io/f: ""}}
  - advance: 1h
  - expect: {server: w, power: "off"}
  - annotate: {host: w, with: {reboot.metal3.io/f: null}}
  - wait: {server: w, power: "on"}
