name: late-reboot-meets-no-node
description: One annotation gets one reboot, although two requests were sent.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true, spec: {disablePowerOff: true}}
  - settle: {}
  - trap: {request: power, then: crash-in-flight, by: 10m}
  - annotate: {host: w, with: {reboot.metal3.io/fence: ""}}
  - wait: {server: w, power: "off"}
  - wait: {server: w, power: "on"}
  - never: {server: w, power: "off"}
  - advance: 1h
  - expect: {method: PUT, path: "*/states/power", target: soft rebooting, count: 2}
