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
