name: status-annotation-says-nothing
description: An empty object is no status either.
steps:
  - host: {name: w, image: true, server: {power: "on", image: "http://images.test/own.qcow2"}, annotations: {baremetalhost.metal3.io/status: '{}'}}
  - advance: 1h
  - expect: {host: w, event: InvalidAnnotationValue}
  - expect: {server: w, counters: {wipes: 0}}
