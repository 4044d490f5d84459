name: shared-secret
description: Deleting one host leaves the finalizer on a BMC Secret that another host still needs.
steps:
  - host: {name: first}
  - host: {name: second, image: true, spec: {bmc: {credentialsName: first-bmc}}}
  - wait: {host: first, status: {provisioning: {state: available}}}
  - wait: {host: second, status: {provisioning: {state: provisioned}}}
  - delete: {kind: Secret, name: first-bmc}
  - delete: {host: first}
  - wait: {host: first, gone: true}
  - expect: {kind: Secret, name: first-bmc, has: {metadata: {finalizers: [baremetalhost.metal3.io/secret]}}, pyrite_only: true}

  - delete: {host: second}
  - wait: {host: second, gone: true}
  - expect: {server: second, power: "off", image: false}
  - wait: {kind: Secret, name: first-bmc, gone: true}
