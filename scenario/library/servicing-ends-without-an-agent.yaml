name: servicing-ends-without-an-agent
description: Giving up a failed servicing boots no agent, so it does not wait for the agent's image.
operator: {build_preprov_image: true}
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot}}
  - host: {name: w, image: true, virtual_media: true, spec: {architecture: x86_64}}
  - wait: {kind: PreprovisioningImage, name: w, gone: false}
  - patch:
      kind: PreprovisioningImage
      name: w
      status:
        architecture: x86_64
        format: iso
        imageUrl: http://images.test/built.iso
        conditions: [{type: Ready, status: "True", reason: Built, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  - wait: {host: w, state: provisioned}

  - rule: {when: {node: w, step: bios.apply_configuration}, then: {fail: the BIOS is busy}}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: Disabled}}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {conditions: [{type: ChangeDetected, status: "True"}]}}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {host: w, status: {errorType: servicing error}}

  - patch: {kind: PreprovisioningImage, name: w, status: {conditions: null}}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: null}}}
  - wait: {node: w, state: active}
  - wait: {host: w, status: {operationalStatus: OK, poweredOn: true}}
