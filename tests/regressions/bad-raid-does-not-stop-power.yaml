name: bad-raid-does-not-stop-power
description: The preparation cannot begin, but the server is switched off.
steps:
  - host: {name: w}
  - settle: {}
  - patch: {host: w, spec: {online: false, raid: {softwareRAIDVolumes: [{level: "0"}]}}}
  - advance: 1h
  - expect: {server: w, power: "off"}
