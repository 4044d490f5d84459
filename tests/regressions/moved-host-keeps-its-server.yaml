name: moved-host-keeps-its-server
description: A host that arrives with its status annotation keeps its server from a copy, although Ironic has no node.
seed: 993159
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - put_back: {host: worker-0, with_status: true}
  - restart: {database: lose, down_for: 0s}
  - advance: 3h
  - expect: {host: twin-of-worker-0, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1}}
