name: keep-leaves-a-server-on-without-its-node
description: The last reading stands in for the lost node.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - patch: {host: w, spec: {image: null, online: false}, status: {provisioning: {state: available, image: null}}}
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - advance: 1h
  - expect: {server: w, power: "on"}
