name: restore-and-crash-lose-a-late-request
description: "No breach: with its record restored and its sender gone, nothing tells of an undeployment that lands late."
steps:
  - host: {name: w, image: true}
  - settle: {}
  - backup: cluster
  - patch: {host: w, spec: {image: null}}
  - trap: {request: deleted, by: 10m, then: fail-in-flight}
  - settle: {until: {trapped: true}}
  - restore: cluster
  - crash: operator
  - advance: 3h
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}}
