name: deletion-needs-new-credentials
description: Fields that conflict do not keep a deleted host's new password from Ironic.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - patch: {host: worker-0, spec: {disablePowerOff: true, online: true}}
  - delete: {host: worker-0}
  - patch: {host: worker-0, spec: {online: false}}
  - server: {host: worker-0, with: {bmc: {password: rotated-30}}}
  - patch: {kind: Secret, metadata: {name: worker-0-bmc}, stringData: {password: rotated-30}}
  - wait: {host: worker-0, gone: true}
