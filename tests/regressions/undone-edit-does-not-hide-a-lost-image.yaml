name: undone-edit-does-not-hide-a-lost-image
description: An edit ends the doubt and is then undone. The empty server is deployed, not adopted.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - settle: {}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}, userData: {name: missing}}}
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}, userData: null}}
  - advance: 1h
  - expect: {server: w, image: true, counters: {deploys: 2}}
