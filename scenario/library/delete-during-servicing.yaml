name: delete-during-servicing
description: A host whose servicing has failed can be deleted, and its server is cleaned.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot}}
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, gone: false}
  - rule: {when: {node: worker-0, step: bios.apply_configuration}, then: {fail: job queue is full}}
  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {LogicalProc: Disabled}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {errorType: servicing error}}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", image: false}
  - wait: {kind: HostUpdatePolicy, name: worker-0, gone: true}
