name: firmware-status-during-work
description: While Ironic works on a node, its BIOS settings are read again only for an edit, which is checked at once.
steps:
  - host: {name: w}
  - wait: {host: w, state: available}
  - rule: {name: boot, when: {node: w, state: clean wait}, then: {pause: true}, times: 1}
  - rule: {name: build, when: {node: w, step: raid.create_configuration}, then: {pause: true}}
  - patch: {host: w, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {rule: boot}
  - mark: {}
  - unrule: boot
  - wait: {rule: build}
  - advance: 30s
  - expect: {method: GET, path: /v1/nodes/*/bios, at_most: 0, pyrite_only: true}

  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Unheard: "1"}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: Valid, status: "False"}]}}}
  - expect: {host: w, state: preparing}
  - unrule: build
  - wait: {host: w, state: available}
