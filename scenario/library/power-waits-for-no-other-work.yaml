name: power-waits-for-no-other-work
description: A host whose next operation cannot begin keeps its disk, and its server can still be switched and fenced.
operator: {provisioning_limit: 1}
steps:
  - host: {name: bad-image, image: true}
  - host: {name: queued, image: true}
  - host: {name: repaired, image: true}
  - host: {name: bad-raid}
  - host: {name: bad-data, spec: {online: false}}
  - settle: {}
  - never: {node: bad-image, target: deleted, pyrite_only: true}
  - patch: {host: bad-image, spec: {image: {url: http://images.test/os-2.qcow2}, userData: {name: missing}}}
  - wait: {host: bad-image, status: {provisioning: {state: provisioned}, errorType: provisioning error}, pyrite_only: true}
  - annotate: {host: bad-image, with: {reboot.metal3.io: ""}}
  - wait: {server: bad-image, power: "on", counters: {power_offs: 2}}

  - patch: {host: bad-raid, spec: {online: false, raid: {softwareRAIDVolumes: [{level: "0"}]}}}
  - wait: {host: bad-raid, status: {provisioning: {state: preparing}, errorType: preparation error, poweredOn: false}}
  - patch: {host: bad-data, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}, userData: {name: missing}}}
  - settle: {}
  - expect: {host: bad-data, status: {errorType: null, conditions: [{type: Progressing, message: "*spec.online*"}]}, pyrite_only: true}
  - patch: {host: bad-data, spec: {online: true}}
  - wait: {host: bad-data, status: {errorType: provisioning error, poweredOn: true}}

  - request: {method: PUT, path: /v1/nodes/default~repaired/maintenance, body: {reason: DIMM swap}}
  - settle: {}
  - patch: {host: repaired, spec: {image: null, online: false}}
  - wait: {host: repaired, status: {provisioning: {state: provisioned}, poweredOn: false, conditions: [{type: Progressing, message: "*maintenance*"}]}, pyrite_only: true}
  - request: {method: DELETE, path: /v1/nodes/default~repaired/maintenance}
  - wait: {host: repaired, state: available}

  - rule: {name: hold, when: {node: busy, state: inspect wait}, then: {pause: true}}
  - host: {name: busy}
  - wait: {node: busy, state: inspect wait}
  - patch: {host: queued, spec: {image: {url: http://images.test/os-2.qcow2}, userData: {name: missing}}}
  - wait: {host: queued, status: {errorType: provisioning error}, pyrite_only: true}
  - patch: {host: queued, spec: {userData: null}}
  - wait: {host: queued, status: {provisioning: {state: provisioned}, operationalStatus: delayed, errorType: null}}
  - rule: {when: {node: queued, power: "off"}, then: {fail: BMC timed out}, times: 1}
  - annotate: {host: queued, with: {reboot.metal3.io/fence: ""}}
  - wait: {host: queued, status: {operationalStatus: error, errorType: power management error}}
  - advance: 55s
  - expect: {server: queued, power: "on"}
  - wait: {host: queued, status: {operationalStatus: delayed, errorCount: 0, poweredOn: false}}
  - expect: {server: queued, power: "off", image: http://images.test/os-1.qcow2}
  - annotate: {host: queued, with: {reboot.metal3.io/fence: null}}
  - unrule: hold
  - wait: {server: queued, image: http://images.test/os-2.qcow2}
