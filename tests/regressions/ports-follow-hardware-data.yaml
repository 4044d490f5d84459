name: ports-follow-hardware-data
description: A NIC has been replaced, and the HardwareData corrected, before the node is made anew.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {kind: HardwareData, metadata: {name: w}, spec: {hardware: {nics: [{name: eth9, mac: "02:00:00:00:09:09"}]}}}
  - mark: {}
  - restart: {database: lose}
  - settle: {}
  - expect: {method: POST, path: /v1/ports, count: 2, at_most: 2}
