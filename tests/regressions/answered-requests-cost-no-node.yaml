name: answered-requests-cost-no-node
description: A crash in the midst of work whose request was answered replaces nothing.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  - wait: {node: w, state: clean wait}
  - advance: 5s
  - crash: operator
  - wait: {node: w, state: wait call-back}
  - advance: 5s
  - crash: operator
  - settle: {}
  - patch: {host: w, spec: {image: null}}
  - settle: {}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, active, deleted]}
