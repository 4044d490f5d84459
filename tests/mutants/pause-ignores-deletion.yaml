steps:
  - host: {name: w}
  - wait: {host: w, state: available}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: ""}}
  - delete: {host: w}
  - settle: {}
  - annotate: {host: w, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {host: w, gone: true}
  - expect: {kept: P5}
