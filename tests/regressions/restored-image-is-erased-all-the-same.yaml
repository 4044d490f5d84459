name: restored-image-is-erased-all-the-same
description: Once the host has shown deprovisioning, putting the image back gives a fresh disk.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, spec: {image: null}}
  - wait: {host: w, status: {provisioning: {state: deprovisioning}}}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}
  - settle: {}
  - expect: {server: w, image: true, counters: {wipes: 2, deploys: 2}}
