name: bios-registry-sets-limits
description: A BIOS setting may go up to the limits in its server's registry and no further, and a read-only one is refused.
steps:
  - host:
      name: w
      server:
        bios_registry:
          - {name: Cores, value: "4", attribute_type: Integer, lower_bound: 2, upper_bound: 8}
          - {name: AssetTag, value: none, attribute_type: String, min_length: 2, max_length: 6}
          - {name: Turbo, value: "True", attribute_type: Boolean}
          - {name: MemorySize, value: 384 GB, attribute_type: String, read_only: true}
          - {name: Untyped, value: old}
  - never: {host: w, status: {operationalStatus: error}}
  - wait: {host: w, state: available}
  - wait:
      kind: FirmwareSchema
      has: {spec: {schema: {Cores: {lower_bound: 2, upper_bound: 8}, AssetTag: {min_length: 2, max_length: 6}, MemorySize: {read_only: true}}}}

  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Cores: 1, AssetTag: rack-10}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: Valid, status: "False"}]}}}
  - wait: {kind: Event, has: {reason: ValidationFailed, message: "*AssetTag*at most 6*Cores*at least 2*"}, pyrite_only: true}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Cores: 9, AssetTag: r}}}
  - wait: {kind: Event, has: {reason: ValidationFailed, message: "*AssetTag*at least 2*Cores*at most 8*"}, pyrite_only: true}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Cores: null, AssetTag: null, MemorySize: 1 TB, Turbo: maybe}}}
  - wait: {kind: Event, has: {reason: ValidationFailed, message: "*MemorySize*read-only*Turbo*true or false*"}, pyrite_only: true}
  - expect: {node: w, verbs: [manage, inspect]}

  # The limits themselves are allowed, and a setting of no type takes any value.
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {Cores: 2, AssetTag: rack-1, MemorySize: null, Turbo: "false", Untyped: new}}}
  - wait: {server: w, has: {bios: {Cores: "2", AssetTag: rack-1, Turbo: "false", Untyped: new}}}
  - wait: {host: w, state: available}
