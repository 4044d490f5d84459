name: error-comes-before-delay
description: A host that waits for a slot and fails to be switched off shows the error.
ironic: {timing: fast}
operator: {provisioning_limit: 1}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - settle: {until: {host: worker-0, state: provisioned}}
  - advance: 1ms
  - server: {host: worker-0, with: {bmc: {password: rotated-11}}}
  - patch: {kind: Secret, metadata: {name: worker-0-bmc}, stringData: {password: rotated-11}}
  - patch: {host: worker-0, spec: {online: false}}
  - patch: {host: worker-0, spec: {image: null}}
  - expect: {kept: P15}
