name: bad-image-does-not-wipe
description: A running image is not wiped to make way for one that cannot be deployed.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - never: {node: w, target: deleted}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: null}}}
  - wait: {host: w, status: {errorType: provisioning error, provisioning: {state: provisioned}}}
