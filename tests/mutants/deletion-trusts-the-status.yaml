steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {kept: P1}
