name: servicing-waits-for-a-usable-agent
description: Servicing is not tried again while the agent's network data is bad, and the host says which field is at fault.
steps:
  - apply: {kind: Secret, metadata: {name: net}, stringData: {networkData: '{"links": [], "networks": [], "services": []}'}}
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot}}
  - host: {name: w, image: true, spec: {preprovisioningNetworkDataName: net}}
  - settle: {}
  - never: {host: w, status: {conditions: [{type: Progressing, message: "*PreprovisioningImage*"}]}, pyrite_only: true}
  - rule: {when: {node: w, step: bios.apply_configuration}, then: {fail: the BIOS is busy}, times: 1}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: Disabled}}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {host: w, status: {errorType: servicing error}}

  - patch: {kind: Secret, name: net, stringData: {networkData: "links: [unclosed"}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*Waiting for an agent*"}]}, pyrite_only: true}
  - expect: {host: w, status: {conditions: [{type: Progressing, message: "*spec.preprovisioningNetworkDataName*"}]}, pyrite_only: true}
  - expect: {target: service, at_most: 1, pyrite_only: true}

  - patch: {kind: Secret, name: net, stringData: {networkData: '{"links": [], "networks": [], "services": []}'}}
  - wait: {kind: HostFirmwareSettings, name: w, has: {status: {settings: {LogicalProc: Disabled}}}}
