name: servicing
description: A provisioned host's firmware changes only at a reboot, and only as far as its update policy allows.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - never: {host: worker-0, event: ServicingError}
  - wait: {kind: HostFirmwareSettings, name: worker-0, gone: false}
  - wait: {kind: HostFirmwareComponents, name: worker-0, gone: false}
  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {LogicalProc: Disabled}}}
  - patch: {kind: HostFirmwareComponents, metadata: {name: worker-0}, spec: {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, has: {status: {conditions: [{type: ChangeDetected, status: "True"}]}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {server: worker-0, power: "on", counters: {power_offs: 2}}
  - wait: {host: worker-0, has: {metadata: {annotations: {reboot.metal3.io: null}}, status: {poweredOn: true}}}
  - expect: {node: worker-0, verbs: [manage, inspect, provide, active]}

  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot}}
  - wait: {kind: HostUpdatePolicy, name: worker-0, has: {metadata: {ownerReferences: [{kind: BareMetalHost, name: worker-0}]}}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {operationalStatus: servicing, conditions: [{type: Ready, status: "False", reason: Servicing}]}}
  - wait: {host: worker-0, status: {operationalStatus: OK, poweredOn: true}}
  - expect: {server: worker-0, has: {bios: {LogicalProc: Disabled}, firmware: {bmc: "1.00"}}}

  - patch: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareUpdates: onReboot}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {host: worker-0, status: {operationalStatus: servicing}}
  - wait: {host: worker-0, status: {operationalStatus: OK, poweredOn: true}}
  - expect: {server: worker-0, booted_from: disk, image: true, counters: {wipes: 1, deploys: 1}, has: {firmware: {bmc: "2.00"}}}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, service, service]}

  # An edit in mid-servicing does not start a server that is no longer wanted on.
  - rule: {name: hold, when: {node: worker-0, step: firmware.update}, then: {pause: true}}
  - patch: {kind: HostFirmwareComponents, name: worker-0, spec: {updates: [{component: bmc, url: http://images.test/3.00.bin}]}}
  - annotate: {host: worker-0, with: {reboot.metal3.io: ""}}
  - wait: {rule: hold}
  - patch: {kind: HostFirmwareSettings, name: worker-0, spec: {settings: {LogicalProc: Enabled}}}
  - patch: {host: worker-0, spec: {online: false}}
  - unrule: hold
  - settle: {}
  - expect: {server: worker-0, power: "off", has: {bios: {LogicalProc: Disabled}, firmware: {bmc: "3.00"}}, pyrite_only: true}
