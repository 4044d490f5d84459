name: servicing-ends-behind-an-error
description: Servicing that ends well behind another error is not done again, although Ironic then loses the node.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - settle: {}
  - rule: {name: hold, when: {step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {node: w, state: service wait}
  - settle: {}
  - patch: {host: w, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: w, status: {operationalStatus: error}}
  - unrule: hold
  - wait: {node: w, state: active}
  - advance: 3h
  - crash: operator
  - restart: {database: lose}
  - advance: 10m
  - patch: {host: w, spec: {bmc: {credentialsName: w-bmc}}}
  - advance: 3h
  - expect: {target: service, at_most: 1}
