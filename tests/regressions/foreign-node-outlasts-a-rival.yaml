name: foreign-node-outlasts-a-rival
description: A copy stays off a server on which another host has seen a deployment, although Ironic has lost that.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish-virtualmedia://bmc-0.test/redfish/v1/Systems/0"}}}
  - put_back: {host: worker-0}
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - advance: 3h
  - expect: {host: twin-of-worker-0, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1}}
