name: detach-after-servicing-in-error
description: Servicing that ends well stays on record through a detach, although the host has another error by then.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - settle: {}
  - rule: {name: hold, when: {step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [&update {component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {node: w, state: service wait}
  - settle: {}
  - patch: {host: w, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: w, status: {operationalStatus: error}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - settle: {}
  - unrule: hold
  - wait: {host: w, status: {operationalStatus: detached}}
  - expect: {server: w, has: {firmware: {bmc: "2.00"}}}

  - patch: {host: w, spec: {bmc: {credentialsName: w-bmc}}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - settle: {}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {target: service, at_most: 1}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [*update]}}}
