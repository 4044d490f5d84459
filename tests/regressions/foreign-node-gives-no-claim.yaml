name: foreign-node-gives-no-claim
description: A node that only has a host's name gives it no claim on the server.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish-virtualmedia://bmc-0.test/redfish/v1/Systems/0"}}}
  - delete: {host: worker-0}
  - backup: ironic
  - settle: {}
  - restore: ironic
  - host: {name: worker-0, image: true}
  - settle: {}
  - request: {method: PATCH, path: "/v1/nodes/default~worker-0", body: [{path: "/name", op: add, value: rack-worker-0}], may_fail: true}
  - advance: 3h
  - expect: {host: twin-of-worker-0, status: {operationalStatus: OK}}
