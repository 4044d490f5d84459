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
