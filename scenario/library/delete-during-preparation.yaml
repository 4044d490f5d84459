name: delete-during-preparation
description: A deletion aborts the cleaning that prepares a host. If the running step cannot be interrupted, it asks once and waits.
steps:
  - rule: {name: boot, when: {node: booting, state: clean wait}, then: {pause: true}}
  - rule: {name: build, when: {node: building, step: raid.create_configuration}, then: {delay: 5m}}
  - host: {name: booting, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - host: {name: building, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - never: {kind: BareMetalHost, has: {status: {operationalStatus: error}}}
  - wait: {rule: boot}
  - wait: {rule: build}
  - wait: {node: building, state: clean wait}
  - delete: {host: booting}
  - delete: {host: building}
  - advance: 1m
  - expect: {host: booting, gone: true}
  - expect: {server: booting, power: "off", has: {raid: []}}
  - expect: {host: building, status: {conditions: [{type: Progressing, message: "*cannot be interrupted*"}]}, pyrite_only: true}
  - expect: {host: building, status: {conditions: [{type: Progressing, message: "*raid.create_configuration (2 of 2)*"}]}, pyrite_only: true}
  - wait: {host: building, gone: true}
  - expect: {node: building, target: abort, count: 1, at_most: 1, pyrite_only: true}
  - expect: {server: building, power: "off"}
