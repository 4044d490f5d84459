name: two-hosts-say-that-they-run
description: With no node to tell which of two provisioned hosts is right, neither erases the server.
ironic: {timing: realistic}
steps:
  - host: {name: worker-1, image: true}
  - settle: {}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - restart: {database: lose, down_for: 0s}
  - patch: {host: worker-1, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0", credentialsName: worker-1-bmc}}}
  - settle: {}
  - restart: {database: lose, down_for: 0s}
  - patch: {host: worker-1, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0", credentialsName: worker-1-bmc}}}
  - patch: {host: worker-1, spec: {image: null}}
  - advance: 3h
  - expect: {server: twin-of-worker-0, power: "on", image: true, counters: {wipes: 2}}
