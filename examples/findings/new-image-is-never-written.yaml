description: A host whose image changes in mid-deployment is reported as provisioned with it, and runs the old one.
ironic: {max_version: "1.109"}
steps:
  - host: {name: worker-0, image: true}
  - wait: {node: worker-0, state: wait call-back}
  - patch: {host: worker-0, spec: {image: {checksum: "http://images.test/os-2.sha256", url: "http://images.test/os-2.qcow2"}}}
  - expect: {kept: P14}
