name: deletion-cannot-prove-an-erase
description: A deleted host whose server can be neither erased nor proven clean says so.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - patch: {host: w, spec: {image: null}}
  - settle: {}
  - backup: ironic
  - patch: {host: w, spec: {image: "http://images.test/os-2.qcow2"}}
  - settle: {}
  - restore: ironic
  - settle: {}

  - patch: {host: w, spec: {bmc: {credentialsName: missing}}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - settle: {}
  - expect: {server: w, image: true}
  - expect: {host: w, event: CleanupAbandoned, pyrite_only: true}
