name: preparation-fails
description: A RAID that fails to build is reported and built again, as is one whose node Ironic loses half-way.
steps:
  - rule: {when: {node: worker-0, step: raid.create_configuration}, then: {fail: controller is busy}, times: 1}
  - host: {name: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {host: worker-0, status: {provisioning: {state: preparing}, errorType: preparation error, errorMessage: "*controller is busy*"}}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK, errorCount: 0}}
  - expect: {server: worker-0, has: {raid: [{raid_level: "1"}]}}

  - rule: {name: hold, when: {node: worker-0, step: raid.create_configuration}, then: {pause: true}}
  - patch: {host: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "0"}]}}}
  - wait: {rule: hold}
  - restart: {database: lose}
  - unrule: hold
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {server: worker-0, has: {raid: [{raid_level: "0"}]}}

  # A failure that did not touch the RAID costs nobody their volumes.
  - rule: {when: {node: worker-0, step: bios.apply_configuration}, then: {fail: job queue is full}, times: 1}
  - rule: {name: guard, when: {node: worker-0, step: raid.delete_configuration}, then: {pause: true}}
  - patch: {kind: HostFirmwareSettings, name: worker-0, spec: {settings: {LogicalProc: Disabled}}}
  - wait: {host: worker-0, status: {errorType: preparation error, provisioning: {raid: {hardwareRAIDVolumes: [{level: "0"}]}}}, pyrite_only: true}
  - wait: {host: worker-0, state: available, pyrite_only: true}
  - unrule: guard

  # Volumes that a failed change has removed are built again when the edit is undone.
  - rule: {when: {node: worker-0, step: raid.create_configuration}, then: {fail: too few disks}, times: 1}
  - patch: {host: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "6"}]}}}
  - wait: {host: worker-0, status: {errorMessage: "*too few disks*"}}
  - patch: {host: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "0"}]}}}
  - wait: {host: worker-0, state: available}
  - expect: {server: worker-0, has: {raid: [{raid_level: "0"}]}}

  # Software volumes that may be half built are removed when they are no longer wanted.
  - rule: {when: {node: soft, step: bios.apply_configuration}, then: {fail: job queue is full}, times: 1}
  - apply: {kind: HostFirmwareSettings, metadata: {name: soft}, spec: {settings: {LogicalProc: Disabled}}}
  - host: {name: soft, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {host: soft, status: {errorType: preparation error, conditions: [{type: ChangeRequested, status: "True"}]}, pyrite_only: true}
  - patch: {host: soft, spec: {raid: null}}
  - wait: {host: soft, state: available}
  - expect: {server: soft, has: {raid: []}}
