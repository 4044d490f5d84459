name: restore-revives-an-old-password
description: A restore of Ironic puts back a password that the BMC no longer takes, and the present one is sent again.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - backup: ironic
  - server: {host: w, with: {bmc: {password: rotated}}}
  - patch: {kind: Secret, metadata: {name: w-bmc}, stringData: {password: rotated}}
  - settle: {}
  - restore: ironic
  - advance: 3h
  - expect: {node: w, has: {maintenance: false, power_state: power on}}
  - expect: {host: w, status: {operationalStatus: OK}}
