name: late-undeploy-outlives-its-state
description: An operator that finds the host past `deprovisioning` has nothing to fear from a late `deleted`.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true, spec: {automatedCleaningMode: disabled}}
  - settle: {}
  - trap: {request: deleted, by: 25s, then: crash-in-flight}
  - patch: {host: w, spec: {image: {checksum: null, format: live-iso, url: "http://images.test/live.iso"}}}
  - wait: {host: w, status: {provisioning: {state: provisioning}}}
  - crash: operator
  - settle: {}
  - expect: {kept: P7}
