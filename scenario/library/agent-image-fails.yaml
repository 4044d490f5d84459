name: agent-image-fails
description: An agent image that is late or has failed holds up only the work that boots the agent.
operator: {build_preprov_image: true}
ironic: {default_agent_image: false}
steps:
  - host: {name: unbuilt}
  - host: {name: fast, spec: {inspectionMode: fast}}
  - host: {name: external, spec: {externallyProvisioned: true}}
  - host: {name: idle, virtual_media: true, spec: &x86 {architecture: x86_64}}
  - host: {name: cleaned, image: true, virtual_media: true, spec: *x86}
  - host: {name: uncleaned, image: true, virtual_media: true, spec: {architecture: x86_64, automatedCleaningMode: disabled}}
  - settle: {}
  - expect: {node: fast, verbs: [manage, inspect], pyrite_only: true}
  - expect: {host: fast, state: preparing, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*PreprovisioningImage*"}]}, pyrite_only: true}
  - expect: {host: external, state: externally provisioned}
  - expect: {kind: PreprovisioningImage, name: external, gone: true, pyrite_only: true}
  - delete: {host: fast}
  - annotate: {host: unbuilt, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: unbuilt, status: {operationalStatus: detached}, pyrite_only: true}

  - patch:
      kind: PreprovisioningImage
      name: idle
      status: &built
        {architecture: x86_64, format: iso, imageUrl: http://images.test/built.iso,
        conditions: [{type: Ready, status: "True", reason: Built, message: "", observedGeneration: 1, lastTransitionTime: &t "2026-01-01T00:00:00Z"}]}
  - patch: {kind: PreprovisioningImage, name: cleaned, status: *built}
  - patch: {kind: PreprovisioningImage, name: uncleaned, status: *built}
  - settle: {}
  - patch:
      kind: PreprovisioningImage
      name: idle
      status: &failed {conditions: [{type: Error, status: "True", reason: BuildFailed, message: out of space, observedGeneration: 1, lastTransitionTime: *t}]}
  - patch: {kind: PreprovisioningImage, name: cleaned, status: *failed}
  - patch: {kind: PreprovisioningImage, name: uncleaned, status: *failed}
  - settle: {}
  - patch: {host: cleaned, spec: {image: null}}
  - patch: {host: uncleaned, spec: {image: null}}
  - settle: {}
  - expect: {host: idle, state: available, status: {operationalStatus: OK, conditions: [{type: Progressing, message: "*out of space*"}]}, pyrite_only: true}
  - expect: {host: uncleaned, state: available, pyrite_only: true}
  - expect: {host: cleaned, status: {errorType: registration error, errorMessage: "*out of space*"}}
  - expect: {server: cleaned, image: true}

  # A deployment and a deletion make do with the agent that the node has.
  - patch: {host: idle, spec: {image: &image {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: idle, state: provisioned, pyrite_only: true}
  - delete: {host: cleaned}
  - wait: {host: cleaned, gone: true, pyrite_only: true}
  - expect: {server: cleaned, image: false, pyrite_only: true}

  # A new node has none. A live ISO needs none, and a deletion gives up the cleaning.
  - restart: {database: lose}
  - settle: {}
  - patch: {host: uncleaned, spec: {image: *image}}
  - wait: {host: uncleaned, status: {errorType: registration error, errorMessage: "*out of space*"}}
  - patch: {host: uncleaned, spec: {image: {url: http://images.test/live.iso, format: live-iso}}}
  - wait: {server: uncleaned, booted_from: iso, pyrite_only: true}
  - delete: {host: idle}
  - wait: {host: idle, event: CleanupAbandoned, pyrite_only: true}
  - wait: {host: idle, gone: true, pyrite_only: true}
