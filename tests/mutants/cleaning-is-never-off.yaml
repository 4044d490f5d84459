steps:
  - host: {name: w, image: true, spec: {automatedCleaningMode: disabled}}
  - wait: {host: w, state: provisioned}
  - expect: {kept: P12}
