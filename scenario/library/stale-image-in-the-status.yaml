name: stale-image-in-the-status
description: An image that an available host's status still names does not call its next deployment off.
steps:
  - host: {name: w}
  - wait: {host: w, state: available}
  - settle: {}
  - never: {host: w, state: deprovisioning, pyrite_only: true}
  - patch:
      host: w
      spec: {image: {url: http://images.test/os-2.qcow2, checksum: http://images.test/os-2.sha256}}
      status: {provisioning: {image: {url: http://images.test/os-1.qcow2}}}
  - wait: {host: w, state: provisioned, status: {provisioning: {image: {url: http://images.test/os-2.qcow2}}}}
  - expect: {server: w, image: http://images.test/os-2.qcow2, counters: {wipes: 1, deploys: 1}}
