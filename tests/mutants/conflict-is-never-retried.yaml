steps:
  - trap: {request: inspect, then: conflict}
  - host: {name: w}
  - settle: {}
  - expect: {kept: P7}
