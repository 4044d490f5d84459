name: address-edited-while-the-node-is-lost
description: A provisioned host remembers its server, so an edit and a lost database do not turn it on another.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/1", credentialsName: worker-0-bmc}}}
  - backup: cluster
  - restart: {database: lose, down_for: 0s}
  - settle: {}
  - restore: cluster
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - patch: {host: worker-1, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0", credentialsName: worker-1-bmc}}}
  - patch: {host: worker-1, spec: {image: null}}
  - advance: 3h
  - expect: {host: worker-1, status: {conditions: [{type: InDoubt, reason: OtherServer}]}}
