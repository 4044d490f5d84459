name: keep-spares-a-server-that-ironic-never-knew
description: With no node there is no doubt, but a new host can be told to keep its server all the same.
steps:
  - host: {name: w, image: true, server: {power: "on", image: "http://images.test/own.qcow2"}, annotations: {pyrite.dev/resolve: keep}}
  - settle: {}
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: w, verbs: [manage, adopt]}
