name: events-tell-each-step
description: Each step in a host's life leaves one event, so `kubectl describe` tells what was done to its server.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, state: available}
  - settle: {}
  - expect: {kind: Event, has: {reason: Registered, type: Normal}, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: BMCAccessValidated}, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: InspectionStarted}, count: 1, at_most: 1}
  - expect: {host: worker-0, event: InspectionComplete}
  - expect: {kind: Event, has: {reason: PreparationStarted}, at_most: 0}
  - patch: {host: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {host: worker-0, event: PreparationStarted, pyrite_only: true}

  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, state: provisioned}
  - settle: {}
  - expect: {kind: Event, has: {reason: ProvisioningStarted}, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: ProvisioningComplete}, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: PowerOff}, at_most: 0}

  - patch: {host: worker-0, spec: {online: false}}
  - wait: {host: worker-0, event: PowerOff, status: {poweredOn: false}}
  - expect: {kind: Event, has: {reason: PowerOff, message: "Shutting*"}, pyrite_only: true}
  - apply: {kind: HostUpdatePolicy, metadata: {name: worker-0}, spec: {firmwareSettings: onReboot}}
  - patch: {host: worker-0, spec: {online: true}}
  - wait: {host: worker-0, event: PowerOn, status: {poweredOn: true}}
  - patch: {kind: HostFirmwareSettings, name: worker-0, spec: {settings: {LogicalProc: Disabled}}}
  - settle: {}
  - annotate: {host: worker-0, with: {reboot.metal3.io: '{"mode":"hard"}'}}
  - wait: {kind: Event, has: {reason: PowerOff, message: "Switching*off*"}, pyrite_only: true}
  - wait: {host: worker-0, event: ServicingStarted, pyrite_only: true}
  - settle: {}

  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, state: available}
  - settle: {}
  - expect: {kind: Event, has: {reason: DeprovisioningStarted}, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: DeprovisioningComplete}, count: 1, at_most: 1}
  - expect: {kind: Event, has: {type: Warning}, at_most: 0}

  - host: {name: uninspected, spec: {inspectionMode: disabled}}
  - wait: {host: uninspected, event: InspectionSkipped, pyrite_only: true}
  - apply: {kind: BareMetalHost, metadata: {name: no-bmc}, spec: {online: false}}
  - wait: {host: no-bmc, event: Discovered, status: {provisioning: {state: unmanaged}, operationalStatus: discovered}}
