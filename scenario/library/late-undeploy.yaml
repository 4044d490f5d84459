name: late-undeploy
description: A request to undeploy outlives its time-out and the next deployment, and finds its node replaced.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - trap: {request: deleted, then: delay, by: 2h}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  # The host is not offered as free while the request could still reach its node.
  - wait: {host: w, state: available}
  - expect: {method: POST, path: /v1/nodes, count: 2, pyrite_only: true}
  - wait: {server: w, image: "http://images.test/os-2.qcow2"}
  - advance: 3h
  - expect: {host: w, event: NodeReplaced, status: {operationalStatus: OK, provisioning: {state: provisioned}}, pyrite_only: true}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, manage, provide, active], has: {automated_clean: true}}
  - expect: {server: w, image: "http://images.test/os-2.qcow2", counters: {wipes: 2, deploys: 2}}
