name: firmware-cannot-be-read
description: While Ironic will not show BIOS settings or firmware, only a host that asks for a change waits, and the reads grow rare.
steps:
  - rule: {name: bios, when: {node: "bios-*", method: GET, path: /v1/nodes/*/bios}, then: {status: 500}}
  - rule: {name: firmware, when: {node: update, method: GET, path: /v1/nodes/*/firmware}, then: {status: 500}}
  - apply: {kind: HostFirmwareSettings, metadata: {name: bios-edited}, spec: {settings: {LogicalProc: Disabled}}}
  - apply: {kind: HostFirmwareComponents, metadata: {name: update}, spec: {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - host: {name: bios-edited, image: true}
  - host: {name: bios-untouched, image: true}
  - host: {name: update, image: true}
  - host: {name: ipmi, image: true, spec: {bmc: {address: "ipmi://ipmi.test"}}}
  - advance: 10m
  - expect: {host: bios-untouched, state: provisioned, pyrite_only: true}
  - expect: {host: ipmi, state: provisioned}
  - expect: {kind: HostFirmwareComponents, name: ipmi, gone: true}
  - expect: {host: bios-edited, state: preparing, status: &waiting {conditions: [{type: Progressing, message: "*BIOS settings*"}]}, pyrite_only: true}
  - expect: {host: update, state: preparing, status: *waiting, pyrite_only: true}
  - expect: {node: bios-edited, method: GET, path: /v1/nodes/*/bios, count: 5, at_most: 10, pyrite_only: true}
  - expect: {node: update, method: GET, path: /v1/nodes/*/firmware, count: 5, at_most: 10, pyrite_only: true}

  - unrule: bios
  - unrule: firmware
  - wait: {host: bios-edited, state: provisioned}
  - wait: {host: update, state: provisioned}
  - expect: {server: bios-edited, has: {bios: {LogicalProc: Disabled}}}
  - expect: {server: update, has: {firmware: {bmc: "2.00"}}}
  - wait: {kind: HostFirmwareSettings, name: bios-untouched, has: {status: {settings: {LogicalProc: Enabled}}}}
