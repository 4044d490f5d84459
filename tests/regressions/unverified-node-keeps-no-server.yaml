name: unverified-node-keeps-no-server
description: A node that never reached its BMC keeps no other host from the server once its own has a garbled address.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: create-node, by: 25s, then: delay-reply}
  - settle: {until: {trapped: true}}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfsh://typo.test", credentialsName: worker-0-bmc}}}
  - wait: {host: twin-of-worker-0, state: provisioned}
