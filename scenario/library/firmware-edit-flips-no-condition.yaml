name: firmware-edit-flips-no-condition
description: An edit of the BIOS settings that leaves their conditions as they were does not keep the host waiting.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, has: {status: {conditions: [{type: ChangeDetected, status: "False", observedGeneration: 1}]}}}
  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {LogicalProc: Enabled}}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, has: {status: {conditions: [{type: ChangeDetected, status: "False", observedGeneration: 2}]}}, pyrite_only: true}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active]}
