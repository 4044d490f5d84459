steps:
  - host: {name: w, spec: {automatedCleaningMode: disabled}}
  - wait: {host: w, state: available}
  - expect: {kept: P12}
