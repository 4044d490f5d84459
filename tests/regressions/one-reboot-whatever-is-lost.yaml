name: one-reboot-whatever-is-lost
description: A server that may not be off is rebooted once, whether the request or its answer is lost.
steps:
  - host: {name: w, image: true, spec: {disablePowerOff: true}}
  - settle: {}
  - mark: {}
  - trap: {request: power, then: crash-after}
  - annotate: {host: w, with: {reboot.metal3.io/a: ""}}
  - settle: {}
  - trap: {request: power, then: crash-before}
  - annotate: {host: w, with: {reboot.metal3.io/b: ""}}
  - settle: {}
  - trap: {request: power, then: lose-reply}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {method: PUT, path: "*/states/power", count: 3, at_most: 3}
