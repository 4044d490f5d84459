name: credentials-lost
description: With neither credentials nor a node there is no way to clean, so a deleted host is let go.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {kind: Secret, metadata: {name: worker-0-bmc, finalizers: null}}
  - delete: {kind: Secret, name: worker-0-bmc}
  - restart: {database: lose}
  - delete: {host: worker-0}
  - settle: {}

  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: null}}
  - wait: {host: worker-0, gone: true}
  - wait: {host: worker-0, event: CleanupAbandoned, pyrite_only: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, inspect, provide, active]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 1}}

  # A node that Ironic still has knows the password, so that server is erased.
  - host: {name: worker-1, image: true}
  - wait: {host: worker-1, state: provisioned}
  - patch: {host: worker-1, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: worker-1, event: BMCCredentialError}
  - delete: {host: worker-1}
  - wait: {host: worker-1, gone: true}
  - expect: {server: worker-1, power: "off", image: false}

  # Such a node is not given up for a new one, even if another client has undeployed it.
  - host: {name: worker-2, image: true}
  - wait: {host: worker-2, state: provisioned}
  - patch: {host: worker-2, spec: {bmc: {credentialsName: missing}}}
  - wait: {host: worker-2, event: BMCCredentialError}
  - request: {method: PUT, path: /v1/nodes/default~worker-2/states/provision, body: {target: deleted}}
  - wait: {node: worker-2, state: available}
  - delete: {host: worker-2}
  - wait: {host: worker-2, gone: true}
  - expect: {server: worker-2, power: "off", image: false}
