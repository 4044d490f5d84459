name: deployment-outlasts-late-requests
description: An image is deployed only to a node that no unanswered patch or undeploy can reach any more.
steps:
  - rule: {name: hold, when: {node: w, state: wait call-back}, then: {pause: true}}
  - host: {name: w}
  - settle: {}
  - trap: {request: patch-node, then: fail-in-flight, by: 1h}
  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {node: w, state: wait call-back}
  - expect: {node: w, verbs: [manage, inspect, provide, manage, provide, active]}
  - expect: {server: w, counters: {wipes: 1}}

  # The reboot is taken back, but its request to undeploy cannot be.
  - trap: {request: deleted, then: fail-in-flight, by: 1h}
  - annotate: {host: w, with: {reboot.metal3.io: '{"force":true}'}}
  - wait: {trapped: true}
  - annotate: {host: w, with: {reboot.metal3.io: null}}
  - wait: {host: w, state: deprovisioning}
  - unrule: hold
  - wait: {host: w, state: provisioned}
  - never: {server: w, image: false}
  - advance: 2h
