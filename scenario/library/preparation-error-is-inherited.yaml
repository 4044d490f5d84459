name: preparation-error-is-inherited
description: After a failed cleaning that another operator has left, its record of RAID is not believed. Bad input casts no such doubt.
steps:
  - apply: {kind: HostFirmwareComponents, metadata: {name: w}, spec: {updates: [{component: bios, url: http://images.test/2.0.0.bin}]}}
  - host: {name: w}
  - wait: {host: w, state: available}
  - mark: {}
  - patch: {host: w, spec: {raid: {softwareRAIDVolumes: [{level: "0"}]}}}
  - wait: {host: w, status: {errorType: preparation error}}
  - settle: {}
  - patch: {host: w, spec: {raid: null}}
  - wait: {host: w, state: available}
  - expect: {target: clean, at_most: 0}

  # baremetal-operator records the volumes when it asks for them, and keeps that after a failure.
  - rule: {when: {node: w, step: raid.create_configuration}, then: {fail: controller is busy}, times: 1}
  - patch: {host: w, spec: {raid: &raid {hardwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {host: w, status: {errorType: preparation error}}
  - patch: {host: w, status: {provisioning: {raid: *raid}}}
  - crash: operator
  - wait: {host: w, state: available}
  - expect: {server: w, has: {raid: [{raid_level: "1"}]}}
