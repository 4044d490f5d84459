name: idle-node-keeps-its-server
description: A host's address is garbled while its node fails to deploy, and a copy does not get the server.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, server: {bmc: {}, model: nvme-only}, image: true}
  - settle: {until: {host: worker-0, state: preparing}}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish://bmc-0.test/redfish/v1/Systems/0"}}}
  - settle: {until: {node: worker-0, state: deploying}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfsh://typo.test", credentialsName: worker-0-bmc}}}
  - settle: {}
  - delete: {host: worker-0}
  - expect: {kept: P7}
