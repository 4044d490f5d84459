name: agent-image-at-rest
description: A host whose agent image is built asks the API server for no Secret, until its spec names one that is not watched.
operator: {build_preprov_image: true, agent_images: true}
steps:
  - host: {name: w, spec: {architecture: x86_64}}
  - wait: {host: w, state: available}
  - settle: {}

  - trap: {request: read-object, kind: Secret, then: delay}
  - patch: {host: w, metadata: {labels: {rack: one}}}
  - settle: {}
  - expect: {trapped: false, pyrite_only: true}

  - apply: {kind: Secret, metadata: {name: net}, stringData: {networkData: '{"links": [], "networks": [], "services": []}'}}
  - patch: {host: w, spec: {preprovisioningNetworkDataName: net}}
  - wait: {kind: PreprovisioningImage, name: w, has: {spec: {networkDataName: net}}}
