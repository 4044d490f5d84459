name: detach-after-failed-servicing
description: Servicing that fails behind another error is taken off the record before a detach, even by an operator that did not begin it.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - settle: {}
  - rule: {name: hold, when: {step: firmware.update}, then: {pause: true}}
  - rule: {name: fail, when: {step: firmware.update}, then: {fail: the image is damaged}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {node: w, state: service wait}
  - settle: {}
  - patch: {host: w, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: w, status: {operationalStatus: error}}
  - crash: operator
  - unrule: hold
  - wait: {node: w, state: service failed}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - expect: {server: w, has: {firmware: {bmc: "1.00"}}}

  - unrule: fail
  - patch: {host: w, spec: {bmc: {credentialsName: w-bmc}}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - settle: {}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {server: w, has: {firmware: {bmc: "2.00"}}}
