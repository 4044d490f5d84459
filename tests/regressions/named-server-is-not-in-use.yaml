name: named-server-is-not-in-use
description: "No breach: a server is not in use because a running host has named it for a while."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - annotate: {host: worker-0, with: {pyrite.dev/retry: ""}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0", credentialsName: worker-0-bmc}}}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0"}}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0", credentialsName: worker-0-bmc}}}
  - expect: {kept: P12}
