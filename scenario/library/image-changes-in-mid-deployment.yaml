name: image-changes-in-mid-deployment
description: An image that changes in mid-deployment is the one that ends up on the disk. A new checksum alone deploys nothing.
steps:
  - rule: {name: hold, when: {node: worker-0, state: wait call-back}, then: {pause: true}}
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-2.qcow2}}}
  - unrule: hold
  - wait: {host: worker-0, status: {provisioning: {state: provisioned, image: {url: http://images.test/os-2.qcow2}}}}
  - expect: {server: worker-0, image: http://images.test/os-2.qcow2}

  - patch: {host: worker-0, spec: {image: {checksum: http://images.test/os-2.sha256}}}
  - settle: {}
  - expect: {node: worker-0, state: active, target: active, at_most: 2}
