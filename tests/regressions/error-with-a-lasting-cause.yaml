name: error-with-a-lasting-cause
description: An error whose cause remains is no breach.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, spec: {bmc: {address: "ipmi://192.0.2.9"}}}
  - wait: {host: w, status: {errorType: registration error}}
