steps:
  - host: {name: w}
  - wait: {host: w, state: available}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {kept: P16}
