name: wrong-password
description: A wrong BMC password is an error until the Secret is corrected, and a rotated one reaches Ironic.
steps:
  - host: {name: worker-0, image: true, server: {bmc: {password: right}}}
  - wait: {host: worker-0, status: {errorType: registration error, conditions: [{type: Manageable, reason: RegistrationFailed}]}}
  - expect: {node: worker-0, verbs: [manage]}
  - patch: {kind: Secret, metadata: {name: worker-0-bmc}, stringData: {password: "right\n"}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: OK, errorCount: 0}}

  - server: {host: worker-0, with: {bmc: {password: rotated}}}
  - patch: {kind: Secret, metadata: {name: worker-0-bmc}, stringData: {password: rotated}}
  - patch: {host: worker-0, spec: {online: false}}
  - wait: {server: worker-0, power: "off", image: true}
  - server: {host: worker-0, with: {bmc: {password: again}}}
  - patch: {kind: Secret, metadata: {name: worker-0-bmc}, stringData: {password: again}}
  - settle: {}
  - patch: {host: worker-0, spec: {online: true}}
  - wait: {server: worker-0, power: "on"}

  # Ironic shows no password, so each new attempt to register sends it again.
  - host: {name: worker-1, server: {bmc: {password: right, reachable: false}}}
  - patch: {kind: Secret, metadata: {name: worker-1-bmc}, stringData: {password: right}}
  - wait: {host: worker-1, status: {errorType: registration error}}
  - request: {method: PATCH, path: /v1/nodes/default~worker-1, body: [{op: add, path: /driver_info/redfish_password, value: another}]}
  - server: {host: worker-1, with: {bmc: {reachable: true}}}
  - wait: {host: worker-1, state: available, pyrite_only: true}
