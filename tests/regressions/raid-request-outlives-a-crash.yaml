name: raid-request-outlives-a-crash
description: A cleaning that lands after a crash, and after the spec has changed back, does not leave the server without its RAID.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - settle: {}
  - trap: {request: clean, by: 5s, then: crash-in-flight}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: []}}}
  - patch: {host: worker-0, spec: {image: null}}
  - settle: {until: {trapped: true}}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - expect: {kept: P7}
