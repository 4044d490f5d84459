name: agent-image
description: With `build_preprov_image`, a host waits for somebody to build its agent image, and says so.
operator: {build_preprov_image: true}
ironic: {default_agent_image: false}
steps:
  - host: {name: worker-0, virtual_media: true, labels: {rack: one}, spec: {architecture: x86_64}}
  - wait:
      kind: PreprovisioningImage
      name: worker-0
      has:
        metadata:
          labels: {rack: one}
          finalizers: [baremetalhost.metal3.io/preprovisioningImage]
          ownerReferences: [{kind: BareMetalHost, name: worker-0, controller: true}]
        spec: {architecture: x86_64, acceptFormats: [iso]}
  - settle: {}
  - expect: {node: worker-0, verbs: [manage]}
  - expect: {host: worker-0, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*mage*"}]}, pyrite_only: true}

  - patch:
      kind: PreprovisioningImage
      metadata: {name: worker-0}
      status:
        architecture: x86_64
        format: iso
        conditions: [{type: Error, status: "True", reason: BuildFailed, message: out of space, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  - wait: {host: worker-0, status: {errorType: registration error, errorMessage: "*out of space*"}}
  - mark: {}

  - patch:
      kind: PreprovisioningImage
      metadata: {name: worker-0}
      status:
        imageUrl: http://images.test/built.iso
        conditions: [{type: Ready, status: "True", reason: Built, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {node: worker-0, has: {driver_info: {deploy_iso: http://images.test/built.iso}}}
  # The login was not at fault, and is not sent again.
  - expect: {node: worker-0, method: PATCH, at_most: 1, pyrite_only: true}

  - delete: {host: worker-0}
  - wait: {kind: PreprovisioningImage, name: worker-0, gone: true}

  # A server that turns out to be in use boots no agent, so its host stops waiting for one.
  - host: {name: in-use, virtual_media: true, spec: {architecture: x86_64, inspectionMode: disabled}}
  - wait: {host: in-use, state: preparing, pyrite_only: true}
  - settle: {}
  - patch: {host: in-use, spec: {externallyProvisioned: true}}
  - wait: {host: in-use, state: externally provisioned, pyrite_only: true}
