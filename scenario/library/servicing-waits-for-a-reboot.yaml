name: servicing-waits-for-a-reboot
description: A policy reboots no server by itself, services none that is held off, and leaves another client's servicing alone.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot, firmwareUpdates: onPreparing}}
  - host: {name: w, image: true}
  - settle: {}
  - never: {host: w, status: {operationalStatus: error}}
  - never: {node: w, target: abort}
  - rule: {name: hold, when: {node: w, state: service wait}, then: {pause: true}}
  - request:
      method: PUT
      path: /v1/nodes/default~w/states/provision
      body: {target: service, service_steps: [{interface: bios, step: apply_configuration, args: {settings: [{name: ProcTurboMode, value: Disabled}]}}]}
  - advance: 2m
  - expect: {host: w, status: {operationalStatus: OK}, pyrite_only: true}
  - unrule: hold
  - settle: {}
  - expect: {kind: HostFirmwareSettings, name: w, has: {status: {settings: {ProcTurboMode: Disabled}}}}

  - mark: {}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/2.00.bin}]}}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: Disabled}}}
  - advance: 2m
  - annotate: {host: w, with: {reboot.metal3.io/fence: ""}}
  - advance: 2m
  - expect: {node: w, target: service, at_most: 0, pyrite_only: true}
  - annotate: {host: w, with: {reboot.metal3.io/fence: null}}
  - settle: {}
  - expect: {server: w, power: "on", has: {bios: {LogicalProc: Disabled}, firmware: {bmc: "1.00"}}}

  # With nothing owed, a reboot is only a reboot.
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - settle: {}
  - expect: {node: w, target: service, count: 1, at_most: 1}

  # An edit just before the reboot counts, although the watch has not brought it.
  - watch: stall
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [{component: bmc, url: http://images.test/3.00.bin}]}}
  - patch: {kind: HostUpdatePolicy, name: w, spec: {firmwareUpdates: onReboot}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  # The lost node makes the operator look at the host.
  - restart: {database: lose}
  - settle: {}
  - expect: {server: w, power: "on", has: {firmware: {bmc: "3.00"}}, pyrite_only: true}
