name: servicing-is-withdrawn
description: Emptying the firmware specs aborts a servicing that has failed or hangs, and the server runs its image again.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot, firmwareUpdates: onReboot}}
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {errorType: power management error}, pyrite_only: true}
  - wait: {kind: HostFirmwareComponents, name: worker-0, gone: false}
  - rule: {name: bad, when: {node: worker-0, step: firmware.update}, then: {fail: bad signature}}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bios, url: http://images.test/2.0.0.bin}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, errorType: servicing error, errorMessage: "*bad signature*"}}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: []}}
  - wait: {host: worker-0, status: {operationalStatus: OK, errorType: null, poweredOn: true}}
  - expect: {node: worker-0, state: active, has: {maintenance: false}, verbs: [manage, inspect, provide, active, service, abort]}

  - rule: {name: hold, when: {node: worker-0, state: service wait}, then: {pause: true}}
  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {LogicalProc: Disabled}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {node: worker-0, state: service wait}
  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {LogicalProc: null}}}
  # Ironic lets this step end before it aborts.
  - wait: {node: worker-0, target: abort, count: 2}
  - unrule: hold
  - wait: {node: worker-0, state: active}
  - wait: {host: worker-0, status: {operationalStatus: OK, poweredOn: true}}
  - wait: {server: worker-0, booted_from: disk, image: true, counters: {wipes: 1, deploys: 1}}

  # Asking for what the server already has gives up too.
  - rule: {when: {node: worker-0, step: bios.apply_configuration}, then: {fail: job queue is full}}
  - patch: {kind: HostFirmwareSettings, name: worker-0, spec: {settings: {ProcTurboMode: Disabled}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {errorType: servicing error, errorMessage: "*job queue is full*"}}
  - mark: {}
  - patch: {kind: HostFirmwareSettings, name: worker-0, spec: {settings: {ProcTurboMode: Enabled}}}
  - wait: {host: worker-0, status: {operationalStatus: OK, poweredOn: true}, pyrite_only: true}
  - expect: {node: worker-0, target: service, at_most: 0, pyrite_only: true}
