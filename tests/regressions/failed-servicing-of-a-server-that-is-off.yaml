name: failed-servicing-of-a-server-that-is-off
description: A server that was switched off after a failed servicing can be declared external with no error.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareUpdates: onReboot}}
  - host: {name: w, image: true}
  - settle: {}
  - rule: {when: {step: firmware.update}, then: {fail: bad}, times: 1}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {host: w, status: {errorType: servicing error}}
  - patch: {host: w, spec: {online: false}}
  - settle: {}
  - patch: {host: w, spec: {externallyProvisioned: true}}
  - advance: 3h
  - expect: {host: w, status: {operationalStatus: OK}}
