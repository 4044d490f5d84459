name: firmware-settings
description: BIOS settings are mirrored without passwords, and a valid change is applied to an available host.
steps:
  - host: {name: worker-0, server: {bios: {LogicalProc: Enabled, ProcTurboMode: Enabled, SysPassword: hidden}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - wait:
      kind: HostFirmwareSettings
      name: worker-0
      has:
        metadata: {ownerReferences: [{kind: BareMetalHost, name: worker-0}]}
        status:
          settings: {LogicalProc: Enabled, SysPassword: null}
          schema: {name: schema-????????}
          conditions: [{type: Valid, status: "True"}, {type: ChangeDetected, status: "False"}]
  - wait: {kind: FirmwareSchema, has: {metadata: {ownerReferences: [{kind: HostFirmwareSettings, name: worker-0}]}}}

  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {Unheard: "1", LogicalProc: Disabled}}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, has: {status: {conditions: [{type: Valid, status: "False", reason: ConfigurationError}]}}}
  - wait: {kind: Event, has: {reason: ValidationFailed, involvedObject: {kind: HostFirmwareSettings}, message: "*Unheard*"}}
  - expect: {node: worker-0, verbs: [manage, inspect]}

  - patch: {kind: HostFirmwareSettings, metadata: {name: worker-0}, spec: {settings: {Unheard: null}}}
  - wait: {host: worker-0, status: {provisioning: {state: preparing}}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {server: worker-0, has: {bios: {LogicalProc: Disabled, ProcTurboMode: Enabled}}}
  - wait: {kind: HostFirmwareSettings, name: worker-0, has: {status: {settings: {LogicalProc: Disabled}, conditions: [{type: ChangeDetected, status: "False"}]}}}
  - expect: {node: worker-0, verbs: [manage, inspect, clean]}

  # A setting that is later changed at the console is applied again, once a cleaning has shown that.
  - server: {host: worker-0, with: {bios: {LogicalProc: Enabled}}}
  - patch: {host: worker-0, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, state: provisioned}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {server: worker-0, has: {bios: {LogicalProc: Disabled}}, pyrite_only: true}
  - settle: {}

  - expect: {kind: HardwareData, name: worker-0, has: {metadata: {finalizers: ["?*"], ownerReferences: [{name: worker-0, controller: true, blockOwnerDeletion: true}]}}}
  - delete: {host: worker-0}
  - wait: {kind: HostFirmwareSettings, name: worker-0, gone: true}
  - wait: {kind: FirmwareSchema, at_most: 0}
  - wait: {kind: HardwareData, name: worker-0, gone: true}
