steps:
  - host: {name: w}
  - wait: {host: w, state: available}
  - expect: {kept: P15}
