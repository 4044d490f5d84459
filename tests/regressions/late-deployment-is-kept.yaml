name: late-deployment-is-kept
description: The same late requests deploy an image that is wanted again, on a host that is offline.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: patch-node, by: 1ms, then: crash-in-flight}
  - trap: {request: active, by: 1ms, then: crash-in-flight}
  - settle: {until: {trapped: true}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - wait: {node: worker-0, state: wait call-back}
  - patch: {host: worker-0, spec: {online: false, image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}
  - wait: {host: worker-0, status: {poweredOn: false, provisioning: {state: provisioned}}}
  - expect: {server: worker-0, image: true, counters: {deploys: 1}}
