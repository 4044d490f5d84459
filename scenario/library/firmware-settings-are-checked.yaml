name: firmware-settings-are-checked
description: A BIOS setting is applied only if its value fits the server's schema, and a password never is.
steps:
  - host: {name: w, server: {bios: {LogicalProc: Enabled, Cores: "8", AssetTag: none, Turbo: "True", SysPassword: hidden}}}
  - never: {host: w, status: {operationalStatus: error}}
  - settle: {}
  - expect:
      kind: FirmwareSchema
      has:
        spec:
          schema:
            LogicalProc: {attribute_type: Enumeration, allowable_values: [Enabled, Disabled], read_only: false}
            Cores: {attribute_type: Integer}
            AssetTag: {attribute_type: String}
            SysPassword: null

  # Ironic spells a boolean as Python does.
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Turbo: "true", Cores: 8}}}
  - settle: {}
  - expect: {kind: HostFirmwareSettings, name: w, has: {status: {lastUpdated: "?*", conditions: [{type: ChangeDetected, status: "False"}]}}, pyrite_only: true}

  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Turbo: null, LogicalProc: enabled}}}
  - wait: &invalid {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: Valid, status: "False"}, {type: ChangeDetected, status: "True"}]}}}
  - wait: {kind: Event, has: {reason: ValidationFailed, message: "*LogicalProc*Enabled*Disabled*"}, pyrite_only: true}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: null, Cores: many}}}
  - wait: {kind: Event, has: {reason: ValidationFailed, message: "*Cores*number*"}, pyrite_only: true}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Cores: 4, SysPassword: sesame}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: Valid, message: "*SysPassword*password*"}]}}, pyrite_only: true}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {SysPassword: null, SetupPassword: sesame}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: Valid, message: "*SetupPassword*password*"}]}}, pyrite_only: true}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {AssetTag: rack-1}}}
  - settle: {}
  - expect: *invalid
  - expect: {kind: Event, has: {message: "*sesame*"}, at_most: 0}
  - expect: {node: w, verbs: [manage, inspect]}

  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {SetupPassword: null, Turbo: "false"}}}
  - settle: {}
  - expect: {server: w, has: {bios: {Cores: "4", AssetTag: rack-1, Turbo: "false", SysPassword: hidden}}}
  - expect: {node: w, verbs: [manage, inspect, clean]}
  - expect: {kind: Event, has: {reason: ValidationFailed}, count: 4, at_most: 4, pyrite_only: true}
