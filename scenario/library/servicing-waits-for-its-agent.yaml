name: servicing-waits-for-its-agent
description: Failed servicing is not tried again while its agent cannot be had, and that is no registration error of a running host.
operator: {build_preprov_image: true}
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot}}
  - host: {name: w, image: true, virtual_media: true, spec: {architecture: x86_64}}
  - wait: {kind: PreprovisioningImage, name: w, gone: false}
  - patch: &built
      kind: PreprovisioningImage
      name: w
      status:
        architecture: x86_64
        format: iso
        imageUrl: http://images.test/built.iso
        conditions: [{type: Ready, status: "True", reason: Built, message: "", observedGeneration: 1, lastTransitionTime: &t "2026-01-01T00:00:00Z"}]
  - wait: {host: w, state: provisioned}
  - never: {host: w, status: {errorType: registration error}, pyrite_only: true}

  - rule: {when: {node: w, step: bios.apply_configuration}, then: {fail: the BIOS is busy}, times: 1}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: Disabled}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: ChangeDetected, status: "True"}]}}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {host: w, status: {errorType: servicing error}}
  - patch:
      kind: PreprovisioningImage
      name: w
      status: {conditions: [{type: Error, status: "True", reason: BuildFailed, message: out of space, lastTransitionTime: *t}]}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*out of space*"}]}, pyrite_only: true}
  - annotate: {host: w, with: {pyrite.dev/retry: ""}}
  - settle: {}
  - expect: {node: w, target: service, at_most: 1, pyrite_only: true}

  - rule: {name: hold, when: {node: w, step: bios.apply_configuration}, then: {pause: true}}
  - patch: *built
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*at the step bios.apply_configuration*"}]}, pyrite_only: true}
  - unrule: hold
  - wait: {server: w, power: "on", booted_from: disk, has: {bios: {LogicalProc: Disabled}}}
  - wait: {host: w, status: {operationalStatus: OK}}
