name: restore-revives-a-servicing
description: A restored node shows a servicing that ended long ago. The server is not rebooted until that is asked for.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, spec: {externallyProvisioned: true}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - settle: {}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: "http://images.test/firmware-3.bin"}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - settle: {until: {node: worker-0, state: servicing}}
  - backup: ironic
  - settle: {}
  - restore: ironic
  - advance: 3h
  - expect: {target: service, at_most: 1}
  - expect: {host: worker-0, status: {errorType: provisioned registration error}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {node: worker-0, state: active}
  - wait: {host: worker-0, status: {operationalStatus: OK, poweredOn: true}}
