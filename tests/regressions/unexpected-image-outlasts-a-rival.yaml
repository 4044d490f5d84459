name: unexpected-image-outlasts-a-rival
description: Two restored hosts name one server. What one has seen on it outlasts the database, and holds the other back.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - delete: {host: worker-0}
  - backup: cluster
  - settle: {}
  - restore: cluster
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - advance: 3h
  - expect: {host: twin-of-worker-0, status: {conditions: [{type: InDoubt, reason: UnexpectedImage}]}}
  - expect: {host: worker-0, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
