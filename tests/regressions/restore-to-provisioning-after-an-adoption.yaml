name: restore-to-provisioning-after-an-adoption
description: The adopted node bears the mark of the very deployment that the backup waits for.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioning}
  - backup: cluster
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - restore: cluster
  - settle: {}
  - expect: {host: w, state: provisioned}
  - expect: {server: w, counters: {wipes: 1, deploys: 1}}
