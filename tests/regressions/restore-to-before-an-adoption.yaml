name: restore-to-before-an-adoption
description: The backup names an earlier node and image, and the present node was adopted.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - patch: {host: w, status: {provisioning: {ID: "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41", image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}}
  - crash: operator
  - advance: 1h
  - expect: {server: w, counters: {wipes: 2}}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
