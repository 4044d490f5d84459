name: power-in-maintenance
description: A server in a technician's maintenance can be switched off, but not on or rebooted. Maintenance left by a removal is ended.
# A sync that came before the operator's look would turn the failed reboot into a server that is off.
ironic: {durations: {power_sync: 1m}}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: always-on, spec: {externallyProvisioned: true, disablePowerOff: true}}
  - host: {name: spare}
  - settle: {}
  - mark: {}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {reason: DIMM swap}}
  - request: {method: PUT, path: /v1/nodes/default~always-on/maintenance, body: {reason: DIMM swap}}
  - settle: {}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {host: worker-0, status: {poweredOn: false}}
  - patch: {host: worker-0, spec: {online: true}}
  - annotate: {host: always-on, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - settle: {}
  - expect: {server: worker-0, power: "off", pyrite_only: true}
  - expect: {node: always-on, target: rebooting, at_most: 0, pyrite_only: true}
  - expect: {host: worker-0, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*maintenance*"}]}, pyrite_only: true}
  - request: {method: DELETE, path: /v1/nodes/default~worker-0/maintenance}
  - request: {method: DELETE, path: /v1/nodes/default~always-on/maintenance}
  - settle: {}
  - expect: {server: worker-0, power: "on"}
  - expect: {node: always-on, target: rebooting, count: 1, at_most: 1}

  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: &removal {reason: forcing deletion in baremetal-operator}}
  - request: {method: PUT, path: /v1/nodes/default~spare/maintenance, body: *removal}
  - settle: {}
  - patch: {host: spare, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: spare, state: provisioned}
  - expect: {node: worker-0, has: {maintenance: false}, pyrite_only: true}

  - rule: {when: {node: always-on, power: "on"}, then: {fail: BMC timed out}, times: 1}
  - annotate: {host: always-on, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - wait: {host: always-on, status: {errorType: power management error, errorMessage: "*BMC timed out*"}}
  - wait: {host: always-on, status: {operationalStatus: OK, poweredOn: true}}
