name: one-reboot-whatever-is-lost
description: A server that may not be off gets one reboot for each annotation, whether the request or its answer is lost.
steps:
  - host: {name: worker-0, image: true, spec: {disablePowerOff: true}}
  - settle: {}
  - mark: {}
  - trap: {request: power, then: crash-after}
  - annotate: {host: worker-0, with: {reboot.metal3.io/first: ""}}
  - settle: {}
  - expect: {node: worker-0, target: soft rebooting, count: 1, at_most: 1}
  - expect: {host: worker-0, status: {poweredOn: true, conditions: [{type: Progressing, message: "*rebooted*reboot.metal3.io/first*"}]}, pyrite_only: true}
  - trap: {request: power, then: crash-before}
  - annotate: {host: worker-0, with: {reboot.metal3.io/second: ""}}
  - settle: {}
  - expect: {node: worker-0, target: soft rebooting, count: 2, at_most: 2}
  - trap: {request: power, then: lose-reply}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - crash: operator
  - settle: {}
  - expect: {path: "*/states/power", count: 3, at_most: 3}

  # Removing an annotation asks for nothing, and setting it again asks anew.
  - annotate: {host: worker-0, with: {reboot.metal3.io/first: null}}
  - settle: {}
  - expect: {path: "*/states/power", at_most: 3}
  - annotate: {host: worker-0, with: {reboot.metal3.io/first: ""}}
  - settle: {}
  - expect: {path: "*/states/power", count: 4, at_most: 4}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {path: "*/states/power", count: 6, at_most: 6}
  - expect: {host: worker-0, event: Reboot, pyrite_only: true}
