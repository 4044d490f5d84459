steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - settle: {}
  - patch: {host: w, metadata: {annotations: {baremetalhost.metal3.io/detached: ""}}, spec: {online: false}}
  - settle: {}
  - expect: {kept: P1}
