name: detached-host-keeps-its-server
description: A host in mid-deployment is pointed at a detached host's server, and Ironic loses its node.
seed: 1
ironic: {timing: fast}
operator: {provisioning_limit: 1}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - settle: {until: {host: worker-1, state: provisioning}}
  - annotate: {host: worker-1, with: {baremetalhost.metal3.io/detached: "true"}}
  - settle: {until: {node: worker-0, state: wait call-back}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/1", credentialsName: worker-0-bmc}}}
  - restart: {database: lose, down_for: 0s}
  - advance: 3h
  - expect: {host: worker-0, status: {conditions: [{type: InDoubt, reason: SharedBMC}]}}
  - expect: {server: worker-1, power: "on", image: true, counters: {wipes: 1}}
