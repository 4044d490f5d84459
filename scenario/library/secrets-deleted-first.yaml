name: secrets-deleted-first
description: A host's Secrets outlast their own deletion until its server is clean, and no longer.
steps:
  - apply: {kind: Secret, metadata: {name: network}, stringData: {networkData: '{"links": [], "networks": [], "services": []}'}}
  - host: {name: worker-0, image: true, spec: {preprovisioningNetworkDataName: network}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - delete: {kind: Secret, name: worker-0-bmc}
  - delete: {kind: Secret, name: network}
  - settle: {}
  - expect: {kind: Secret, has: {metadata: {finalizers: [baremetalhost.metal3.io/secret]}}, count: 2}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active, deleted]}
  - expect: {server: worker-0, power: "off", image: false, counters: {wipes: 2}}
  # The host's own finalizer is the last to go.
  - expect: {kind: Secret, has: {metadata: {finalizers: [baremetalhost.metal3.io/secret]}}, at_most: 0, pyrite_only: true}
  - wait: {kind: Secret, name: worker-0-bmc, gone: true}
  - wait: {kind: Secret, name: network, gone: true}

  # Hosts that name a missing Secret say so, and can be deleted.
  - host: {name: worker-1, spec: {bmc: {credentialsName: worker-0-bmc}}}
  - host: {name: worker-2, spec: {preprovisioningNetworkDataName: network}}
  - wait: {host: worker-1, event: BMCCredentialError}
  - wait: {host: worker-2, status: {errorType: registration error}}
  - delete: {host: worker-1}
  - delete: {host: worker-2}
  - wait: {host: worker-1, gone: true}
  - wait: {host: worker-2, gone: true}
