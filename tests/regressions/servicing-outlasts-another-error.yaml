name: servicing-outlasts-another-error
description: Failed servicing is tried again although the node is lost, its adoption fails and the operator crashes.
steps:
  - host: {name: worker-0, image: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareUpdates: onReboot}}
  - rule: {when: {state: servicing}, then: {fail: injected failure}, times: 1}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: "http://images.test/firmware-2.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - wait: {host: worker-0, status: {errorType: servicing error}}
  - rule: {when: {state: adopting}, then: {fail: injected failure}, times: 1}
  - restart: {database: lose, down_for: 0s}
  - wait: {host: worker-0, status: {errorType: provisioned registration error, conditions: [{type: ServicingOwed, status: "True"}]}}
  - crash: operator
  - wait: {host: worker-0, status: {operationalStatus: servicing}}
  - settle: {}
  - expect: {kept: P7}
