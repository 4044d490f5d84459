name: missing-user-data-does-not-stop-power
description: The deployment cannot begin, but the server is switched on.
steps:
  - host: {name: w, spec: {online: false}}
  - settle: {}
  - patch: {host: w, spec: {online: true, image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}, userData: {name: missing}}}
  - advance: 1h
  - expect: {server: w, power: "on"}
