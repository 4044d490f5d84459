name: status-annotation-without-a-state
description: It was meant to carry a running host over, and does not say so.
steps:
  - host: {name: w, image: true, server: {power: "on", image: "http://images.test/precious.qcow2"}, annotations: {baremetalhost.metal3.io/status: '{"operationalStatus":"OK","poweredOn":true}'}}
  - advance: 1h
  - expect: {server: w, counters: {wipes: 0}}
