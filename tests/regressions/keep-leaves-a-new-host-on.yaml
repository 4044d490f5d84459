name: keep-leaves-a-new-host-on
description: Nobody has read the power yet when the answer is carried out.
steps:
  - host: {name: w, spec: {online: false}, annotations: {pyrite.dev/resolve: keep}, server: {power: "on", image: "http://images.test/precious.qcow2"}}
  - advance: 1h
  - expect: {server: w, power: "on"}
  - expect: {server: w, counters: {wipes: 0}}
