name: secret-with-another-label-value
description: A new password reaches Ironic although the Secret had our label with another value.
steps:
  - host: {name: w}
  - patch: {kind: Secret, metadata: {name: w-bmc, labels: {environment.metal3.io: lab}}}
  - settle: {}
  - patch: {kind: Secret, metadata: {name: w-bmc}, data: {password: bmV3cGFzcw==}}
  - advance: 24h
  - expect: {node: w, method: PATCH}
