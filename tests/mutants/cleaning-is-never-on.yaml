steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - patch: {host: w, spec: {image: null}}
  - wait: {host: w, state: available}
  - expect: {kept: P13}
