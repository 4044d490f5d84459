name: late-cleaning-builds-no-second-raid
description: A cleaning that timed out lands hours later, on a node that is gone.
ironic: {timing: realistic}
steps:
  - trap: {request: clean, then: delay, by: 2h}
  - host: {name: w, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - advance: 3h
  - expect: {trapped: true}
  - expect: {node: w, verbs: [manage, inspect, manage, clean]}
