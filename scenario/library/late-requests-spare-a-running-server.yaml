name: late-requests-spare-a-running-server
description: A power-off, a reboot or a patch that lands long after it was given up does nothing to a server in use.
steps:
  - host: {name: fenced, image: true}
  - host: {name: always-on, image: true, spec: {disablePowerOff: true}}
  - host: {name: patched, image: true}
  - settle: {}

  # A fencing comes first, so the node stays until the server is wanted on.
  - trap: {request: power, then: crash-in-flight, by: 20m}
  - annotate: {host: fenced, with: {reboot.metal3.io/fence: ""}}
  - wait: {server: fenced, power: "off"}
  - advance: 1m
  - expect: {node: fenced, verbs: [manage, inspect, provide, active]}
  - annotate: {host: fenced, with: {reboot.metal3.io/fence: null}}
  - wait: {server: fenced, power: "on"}
  - never: {server: fenced, power: "off"}

  - trap: {request: power, then: crash-in-flight, by: 20m}
  - annotate: {host: always-on, with: {reboot.metal3.io/fence: ""}}
  - wait: {trapped: true}
  - advance: 1m

  - trap: {request: patch-node, host: patched, then: crash-in-flight, by: 20m}
  - patch: {host: patched, spec: {automatedCleaningMode: disabled}}
  - wait: {trapped: true}
  - patch: {host: patched, spec: {automatedCleaningMode: metadata}}
  - advance: 1m
  - expect: {host: patched, event: NodeReplaced, pyrite_only: true}

  - advance: 30m
  # One for its deployment, and one for the annotation.
  - expect: {server: always-on, power: "on", counters: {power_offs: 2}}
  - expect: {server: patched, power: "on", counters: {power_offs: 1}}
  - expect: {kind: Event, has: {reason: NodeReplaced}, count: 3, at_most: 3, pyrite_only: true}
